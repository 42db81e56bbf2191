//! The types that a field may have.

use std::borrow::Cow;
use std::mem::size_of;
use std::rc::Rc;
use std::sync::Arc;

use crate::ffi::{self, Kind, Value};

/// A type that can be recorded: an integer of up to 64 bits, a float, `bool`, `char`, a string, a
/// slice, array or vector of numbers, a pointer, or a reference to one of these. For any other,
/// record `format!("{value:?}")`, which runs only if the event is enabled.
///
/// # Safety
/// Only this crate implements it: `value` must be valid for as long as `self` is borrowed.
pub unsafe trait Field {
    #[doc(hidden)]
    const KIND: Kind;
    #[doc(hidden)]
    fn value(&self) -> Value;
}

/// What a counter counts, and a sequence holds.
pub trait Number: Field + Copy {
    type Wide: Field;
    fn widen(self) -> Self::Wide;
}

/// Shows an integer, or the integers of a sequence, in hexadecimal.
#[derive(Clone, Copy, Debug)]
pub struct Hex<T>(pub T);

const fn scalar<T>(element: u8) -> Kind {
    Kind {
        shape: ffi::SHAPE_SCALAR,
        element,
        size: size_of::<T>() as u8,
        flags: 0,
    }
}

#[inline]
fn bits(kind: i32, bits: u64) -> Value {
    Value {
        kind,
        bits,
        count: 0,
        element_size: 0,
    }
}

#[inline]
fn elements<T>(kind: i32, elements: &[T]) -> Value {
    Value {
        kind,
        bits: elements.as_ptr() as u64,
        count: elements.len(),
        element_size: size_of::<T>(),
    }
}

macro_rules! numbers {
    ($element:ident, $value:ident, $wide:ty, $to_bits:expr, $($type:ty),+) => {$(
        unsafe impl Field for $type {
            const KIND: Kind = scalar::<Self>(ffi::$element);
            #[inline]
            fn value(&self) -> Value {
                bits(ffi::$value, $to_bits(self.widen()))
            }
        }

        impl Number for $type {
            type Wide = $wide;
            #[inline]
            fn widen(self) -> $wide {
                self as _
            }
        }
    )+};
}

numbers! { TYPE_SIGNED, VALUE_UNSIGNED, i64, |n| n as u64, i8, i16, i32, i64, isize }
numbers! { TYPE_UNSIGNED, VALUE_UNSIGNED, u64, u64::from, u8, u16, u32, u64, usize, char }
numbers! { TYPE_BOOL, VALUE_UNSIGNED, u64, u64::from, bool }
numbers! { TYPE_FLOAT, VALUE_FLOAT, f64, f64::to_bits, f32, f64 }

unsafe impl Field for str {
    const KIND: Kind = Kind {
        shape: ffi::SHAPE_SIZED_STRING,
        ..u8::KIND
    };
    #[inline]
    fn value(&self) -> Value {
        // The address of an empty string need not be one that can be read.
        let text = if self.is_empty() { "\0" } else { self };
        elements(ffi::VALUE_STRING, text.as_bytes())
    }
}

unsafe impl<T: Number> Field for [T] {
    const KIND: Kind = Kind {
        shape: ffi::SHAPE_SEQUENCE,
        ..T::KIND
    };
    fn value(&self) -> Value {
        elements(ffi::VALUE_ELEMENTS, self)
    }
}

unsafe impl<T: Field> Field for Hex<T> {
    const KIND: Kind = Kind {
        flags: ffi::FLAG_HEX,
        ..T::KIND
    };
    fn value(&self) -> Value {
        self.0.value()
    }
}

macro_rules! pointers {
    ($($type:ty),+) => {$(
        unsafe impl<T: ?Sized> Field for $type {
            const KIND: Kind = Hex::<usize>::KIND;
            fn value(&self) -> Value {
                (self.cast::<()>() as usize).value()
            }
        }
    )+};
}

pointers! { *const T, *mut T }

macro_rules! recorded_as {
    ($([$($generics:tt)*] $type:ty => $inner:ty;)+) => {$(
        unsafe impl<$($generics)*> Field for $type {
            const KIND: Kind = <$inner>::KIND;
            #[inline]
            fn value(&self) -> Value {
                <$inner>::value(self)
            }
        }
    )+};
}

recorded_as! {
    [] String => str;
    [] Cow<'_, str> => str;
    [T: Number] Vec<T> => [T];
    [T: Number, const N: usize] [T; N] => [T];
    [T: Field + ?Sized] &T => T;
    [T: Field + ?Sized] &mut T => T;
    [T: Field + ?Sized] Box<T> => T;
    [T: Field + ?Sized] Rc<T> => T;
    [T: Field + ?Sized] Arc<T> => T;
}
