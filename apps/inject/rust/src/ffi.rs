//! <ringtail/dynamic.h> and <ringtail/ids.h>, as Rust sees them.

use std::os::raw::{c_char, c_int, c_void};
use std::sync::atomic::AtomicPtr;

pub const SHAPE_SCALAR: u8 = 0;
pub const SHAPE_SIZED_STRING: u8 = 2;
pub const SHAPE_SEQUENCE: u8 = 4;

pub const TYPE_SIGNED: u8 = 0;
pub const TYPE_UNSIGNED: u8 = 1;
pub const TYPE_FLOAT: u8 = 2;
pub const TYPE_BOOL: u8 = 3;

pub const FLAG_HEX: u8 = 1;

pub const VALUE_UNSIGNED: c_int = 2;
pub const VALUE_FLOAT: c_int = 3;
pub const VALUE_STRING: c_int = 4;
pub const VALUE_ELEMENTS: c_int = 5;

/// The last four members of a `ringtail_field`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind {
    pub(crate) shape: u8,
    pub(crate) element: u8,
    pub(crate) size: u8,
    pub(crate) flags: u8,
}

#[repr(C)]
pub struct Field {
    pub name: *const c_char,
    pub labels: *const c_void,
    pub length: u32,
    pub kind: Kind,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Value {
    pub(crate) kind: c_int,
    /// An integer, the bits of a double, or an address.
    pub(crate) bits: u64,
    pub(crate) count: usize,
    pub(crate) element_size: usize,
}

#[repr(C)]
pub struct Definition {
    pub site: AtomicPtr<c_void>,
    pub end: AtomicPtr<c_void>,
}

#[repr(C)]
#[derive(Default)]
pub struct Span([u64; 5]);

pub const TRACEPARENT_SIZE: usize = 56;

type Defined = Option<&'static Definition>;

#[link(name = "ringtail")]
extern "C" {
    pub fn ringtail_define_event(
        name: *const c_char,
        level: c_int,
        fields: *const Field,
        count: usize,
        refusal: *mut c_void,
    ) -> Defined;
    pub fn ringtail_define_span(
        name: *const c_char,
        level: c_int,
        fields: *const Field,
        count: usize,
        refusal: *mut c_void,
    ) -> Defined;
    pub fn ringtail_define_begin(
        name: *const c_char,
        level: c_int,
        fields: *const Field,
        count: usize,
        refusal: *mut c_void,
    ) -> Defined;
    pub fn ringtail_define_end(
        name: *const c_char,
        level: c_int,
        fields: *const Field,
        count: usize,
        refusal: *mut c_void,
    ) -> Defined;
    pub fn ringtail_define_counter(
        name: *const c_char,
        level: c_int,
        element: c_int,
        refusal: *mut c_void,
    ) -> Defined;
    pub fn ringtail_define_work_for(refusal: *mut c_void) -> Defined;

    pub fn ringtail_record(definition: &Definition, values: *const Value, count: usize) -> c_int;
    pub fn ringtail_enter(
        definition: &Definition,
        values: *const Value,
        count: usize,
        span: &mut Span,
    ) -> c_int;
    pub fn ringtail_leave(span: &Span);

    pub fn ringtail_id_new() -> u64;
    pub fn ringtail_id_from_traceparent(traceparent: *const c_char) -> u64;
    pub fn ringtail_id_to_traceparent(id: u64, traceparent: *mut c_char);
}
