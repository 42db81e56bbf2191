//! An event type that libringtail knows, and a span that is open.

use std::ffi::CString;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use crate::ffi::{self, Kind, Value};

/// A log level, most severe first. The default is `DebugLine`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Emerg,
    Alert,
    Crit,
    Err,
    Warning,
    Notice,
    Info,
    DebugSystem,
    DebugProgram,
    DebugProcess,
    DebugModule,
    DebugUnit,
    DebugFunction,
    DebugLine,
    Debug,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Event,
    Span,
    Begin,
    End,
    Counter,
    WorkFor,
}

#[derive(Clone, Copy)]
pub struct Definition(&'static ffi::Definition);

fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

impl Definition {
    /// `fields` has an item for each value, also for an id and a counter's number. There is none
    /// if libringtail refuses it, and then the sessions that record the program say why.
    pub fn new(form: Form, name: &str, level: Level, fields: &[(&str, Kind)]) -> Option<Self> {
        let names: Vec<_> = fields.iter().map(|(name, _)| c_text(name)).collect();
        let fields: Vec<_> = (fields.iter().zip(&names))
            .map(|(&(_, kind), name)| ffi::Field {
                name: name.as_ptr(),
                labels: ptr::null(),
                length: 0,
                kind,
            })
            .collect();
        let name = c_text(name);
        let (name, level, refusal) = (name.as_ptr(), level as _, ptr::null_mut());
        // SAFETY: every pointer is valid during the call, and libringtail keeps none of them.
        let made = unsafe {
            let with = |define: unsafe extern "C" fn(_, _, _, _, _) -> _, fields: &[ffi::Field]| {
                define(name, level, fields.as_ptr(), fields.len(), refusal)
            };
            match form {
                Form::Event => with(ffi::ringtail_define_event, &fields),
                Form::Span => with(ffi::ringtail_define_span, &fields),
                Form::Begin => with(ffi::ringtail_define_begin, &fields[1..]),
                Form::End => with(ffi::ringtail_define_end, &fields[1..]),
                Form::Counter => {
                    let element = fields[0].kind.element.into();
                    ffi::ringtail_define_counter(name, level, element, refusal)
                }
                Form::WorkFor => ffi::ringtail_define_work_for(refusal),
            }
        };
        made.map(Self)
    }

    #[inline]
    pub fn is_enabled(self) -> bool {
        !self.0.site.load(Relaxed).is_null() || !self.0.end.load(Relaxed).is_null()
    }

    /// # Safety
    /// What the values point to must be alive.
    #[inline]
    pub unsafe fn record(self, values: &[Value]) {
        ffi::ringtail_record(self.0, values.as_ptr(), values.len());
    }

    /// # Safety
    /// As for `record`.
    #[inline]
    pub unsafe fn enter(self, values: &[Value]) -> Span {
        let mut state = ffi::Span::default();
        ffi::ringtail_enter(self.0, values.as_ptr(), values.len(), &mut state);
        Span(Some(state))
    }
}

/// An open span, which ends when this is dropped. It may be held across `await`, and moved to
/// another thread. The default is one that records nothing.
#[derive(Default)]
#[must_use = "the span ends when this is dropped; write `let _span = ...`"]
pub struct Span(Option<ffi::Span>);

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        if let Some(state) = &self.0 {
            // SAFETY: `ringtail_enter` has filled it in.
            unsafe { ffi::ringtail_leave(state) }
        }
    }
}
