//! Records what the `tracing` crate reports.
//!
//! It tells a field's type only along with its value. So the fields are visited once for their
//! types, which choose the event type, and again for their values if that is enabled.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Debug;

use tracing_core::callsite::Identifier;
use tracing_core::field::{Field as Key, Visit};
use tracing_core::span::{Attributes, Id, Record};
use tracing_core::{Event, Metadata, Subscriber};
use tracing_subscriber::field::RecordFields;
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::LookupSpan;

use crate::definition::{Definition, Form, Level, Span};
use crate::ffi::{Kind, Value};
use crate::field::Field;

/// A layer for `tracing_subscriber` that records an event as `TARGET:event`, a span from its
/// creation until it closes as `TARGET:NAME`, and values that a span gets later as
/// `TARGET:NAME_update`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layer;

type Shape = Vec<(&'static str, Kind)>;
type Shapes = Vec<(Shape, Option<Definition>)>;

thread_local! {
    /// For each thread, so that recording takes no lock.
    static KNOWN: RefCell<HashMap<(Identifier, Form), Shapes>> = RefCell::default();
}

macro_rules! visit_numbers {
    ($($method:ident: $type:ty),+) => {$(
        fn $method(&mut self, key: &Key, value: $type) {
            self.add(key, value);
        }
    )+};
    () => {
        visit_numbers! {
            record_i64: i64, record_u64: u64, record_f64: f64, record_bool: bool
        }
    };
}

#[derive(Default)]
struct ShapeVisitor(Shape);

impl ShapeVisitor {
    fn add<T: Field>(&mut self, key: &Key, _: T) {
        self.0.push((key.name(), T::KIND));
    }
}

impl Visit for ShapeVisitor {
    visit_numbers! {}

    fn record_debug(&mut self, key: &Key, _: &dyn Debug) {
        self.add(key, "");
    }
}

#[derive(Default)]
struct ValueVisitor {
    values: Vec<Value>,
    /// What `values` points to. A string's bytes stay where they are when it is moved.
    texts: Vec<String>,
}

impl ValueVisitor {
    fn of(fields: &impl RecordFields) -> Self {
        let mut visitor = Self::default();
        fields.record(&mut visitor);
        visitor
    }

    fn add(&mut self, _: &Key, number: impl Field) {
        self.values.push(number.value());
    }

    fn add_text(&mut self, text: String) {
        self.values.push(text.value());
        self.texts.push(text);
    }
}

impl Visit for ValueVisitor {
    visit_numbers! {}

    fn record_str(&mut self, _: &Key, text: &str) {
        self.add_text(text.to_owned());
    }

    fn record_debug(&mut self, _: &Key, value: &dyn Debug) {
        self.add_text(format!("{value:?}"));
    }
}

fn define(metadata: &Metadata<'_>, form: Form, shape: &Shape) -> Option<Definition> {
    let (target, name) = (metadata.target(), metadata.name());
    let name = match form {
        Form::Event if metadata.is_span() => format!("{target}:{name}_update"),
        // An event that was given no name has "event FILE:LINE".
        Form::Event if name.starts_with("event ") => format!("{target}:event"),
        _ => format!("{target}:{name}"),
    };
    let level = match *metadata.level() {
        tracing_core::Level::ERROR => Level::Err,
        tracing_core::Level::WARN => Level::Warning,
        tracing_core::Level::INFO => Level::Info,
        tracing_core::Level::DEBUG => Level::DebugLine,
        _ => Level::Debug,
    };
    Definition::new(form, &name, level, shape)
}

fn enabled(metadata: &Metadata<'_>, form: Form, fields: &impl RecordFields) -> Option<Definition> {
    let mut visitor = ShapeVisitor::default();
    fields.record(&mut visitor);
    let shape = visitor.0;
    let known = KNOWN.try_with(|known| {
        let mut known = known.borrow_mut();
        let shapes = known.entry((metadata.callsite(), form)).or_default();
        if let Some(&(_, definition)) = shapes.iter().find(|(other, _)| *other == shape) {
            return definition;
        }
        let definition = define(metadata, form, &shape);
        shapes.push((shape.clone(), definition));
        definition
    });
    // A thread that is ending has no thread-local data.
    (known.unwrap_or_else(|_| define(metadata, form, &shape))).filter(|found| found.is_enabled())
}

fn record(metadata: &Metadata<'_>, fields: &impl RecordFields) {
    if let Some(definition) = enabled(metadata, Form::Event, fields) {
        // SAFETY: the visitor owns all that its values point to.
        unsafe { definition.record(&ValueVisitor::of(fields).values) }
    }
}

/// Its own type, since a span's extensions hold one value of each.
struct Open {
    _span: Span,
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> tracing_subscriber::Layer<S> for Layer {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        record(event.metadata(), event);
    }

    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let definition = enabled(attributes.metadata(), Form::Span, attributes);
        if let Some((definition, span)) = definition.and_then(|it| Some((it, context.span(id)?))) {
            // SAFETY: as in `record`.
            let _span = unsafe { definition.enter(&ValueVisitor::of(attributes).values) };
            span.extensions_mut().replace(Open { _span });
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        if let Some(metadata) = context.metadata(id) {
            record(metadata, values);
        }
    }

    fn on_close(&self, id: Id, context: Context<'_, S>) {
        if let Some(span) = context.span(&id) {
            span.extensions_mut().remove::<Open>();
        }
    }
}
