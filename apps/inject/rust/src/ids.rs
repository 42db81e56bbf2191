//! Ids that are unique across processes and hosts.

use std::ffi::{CStr, CString};

use crate::ffi;

/// An id for `begin!` that pairs across processes and hosts.
pub fn id_new() -> u64 {
    // SAFETY: it has no precondition.
    unsafe { ffi::ringtail_id_new() }
}

/// The id that a W3C `traceparent` header stands for; none if the text is not such a header.
pub fn id_from_traceparent(traceparent: &str) -> Option<u64> {
    let text = CString::new(traceparent).ok()?;
    // SAFETY: the text ends with a zero byte.
    Some(unsafe { ffi::ringtail_id_from_traceparent(text.as_ptr()) }).filter(|&id| id != 0)
}

/// A W3C `traceparent` header from which `id_from_traceparent` gives `id` again, if that came from
/// one of these two.
pub fn id_to_traceparent(id: u64) -> String {
    let mut text = [0; ffi::TRACEPARENT_SIZE];
    // SAFETY: the buffer has the size that is asked for, and is left with a zero byte at its end.
    let text = unsafe {
        ffi::ringtail_id_to_traceparent(id, text.as_mut_ptr());
        CStr::from_ptr(text.as_ptr())
    };
    text.to_string_lossy().into_owned()
}
