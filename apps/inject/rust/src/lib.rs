//! Events, spans and counters for the Ringtail tracer.
//!
//! A field is `name = expression`, or just the name of a variable, and its type is any [`Field`].
//! Expressions run once, in order, when the event is enabled, and not at all otherwise. They are
//! borrowed, never moved.
//!
//! With the feature `tracing`, `Layer` records the events and spans of the `tracing` crate.

mod definition;
mod ffi;
mod field;
mod ids;
#[cfg(feature = "tracing")]
mod layer;
mod macros;
mod site;
mod work;

pub use definition::{Level, Span};
pub use field::{Field, Hex};
pub use ids::{id_from_traceparent, id_new, id_to_traceparent};
#[cfg(feature = "tracing")]
pub use layer::Layer;
pub use work::{work_for, working_for, Work, WorkingFor};

/// What the macros expand to.
#[doc(hidden)]
pub mod detail {
    pub use crate::definition::Form;
    pub use crate::field::Number;
    pub use crate::site::Site;

    pub fn counted<T: Number>(number: T) -> T::Wide {
        number.widen()
    }

    pub fn id(id: u64) -> u64 {
        id
    }
}
