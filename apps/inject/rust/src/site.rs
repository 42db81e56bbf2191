//! A call site, which defines its event type when it first runs.

use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use crate::definition::{Definition, Form, Level, Span};
use crate::ffi::{Kind, Value};
use crate::field::Field;

/// References to a call site's values, as `(&first, (&second, ()))`.
pub trait Values {
    const KINDS: Kinds;
    fn store(&self, values: &mut [Value]);
}

/// The kinds of a call site's fields, as a list that is made at compile time.
#[derive(PartialEq, Eq)]
pub struct Kinds(Option<(Kind, &'static Kinds)>);

impl Values for () {
    const KINDS: Kinds = Kinds(None);
    #[inline]
    fn store(&self, _: &mut [Value]) {}
}

impl<First: Field + ?Sized, Rest: Values> Values for (&First, Rest) {
    const KINDS: Kinds = Kinds(Some((First::KIND, &Rest::KINDS)));
    #[inline]
    fn store(&self, values: &mut [Value]) {
        values[0] = self.0.value();
        self.1.store(&mut values[1..]);
    }
}

/// A site in a generic function has one of these for each set of types. None is ever freed.
struct Known {
    kinds: &'static Kinds,
    definition: Option<Definition>,
    earlier: *const Known,
}

pub struct Site<const N: usize> {
    form: Form,
    name: &'static str,
    level: Level,
    fields: [&'static str; N],
    latest: AtomicPtr<Known>,
}

/// A site that a session wants. The compiler infers `V` from the call that records, so the types
/// of the fields are known although no expression has been evaluated.
pub struct Enabled<V, const N: usize>(Definition, PhantomData<fn(V)>);

impl<const N: usize> Site<N> {
    pub const fn new(
        form: Form,
        name: &'static str,
        level: Level,
        fields: [&'static str; N],
    ) -> Self {
        assert!(N <= 32, "an event has at most 32 fields");
        Self {
            form,
            name,
            level,
            fields,
            latest: AtomicPtr::new(ptr::null_mut()),
        }
    }

    #[inline]
    pub fn enabled<V: Values>(&self) -> Option<Enabled<V, N>> {
        let kinds: &'static Kinds = &V::KINDS;
        // SAFETY: it is null, or what `find_or_define` has leaked.
        let definition = match unsafe { self.latest.load(Acquire).as_ref() } {
            Some(known) if ptr::eq(known.kinds, kinds) => known.definition,
            _ => self.find_or_define(kinds),
        };
        (definition.filter(|definition| definition.is_enabled()))
            .map(|definition| Enabled(definition, PhantomData))
    }

    /// Takes no lock, which a child of `fork` could find held. Two threads may both add an entry.
    #[cold]
    fn find_or_define(&self, kinds: &'static Kinds) -> Option<Definition> {
        let mut entry: *const Known = self.latest.load(Acquire);
        // SAFETY: as in `enabled`.
        while let Some(known) = unsafe { entry.as_ref() } {
            if known.kinds == kinds {
                return known.definition;
            }
            entry = known.earlier;
        }
        let each_kind = std::iter::successors(kinds.0, |(_, rest)| rest.0).map(|(kind, _)| kind);
        let names = self.fields.iter().map(|name| name.trim_start_matches("r#"));
        let fields: Vec<_> = names.zip(each_kind).collect();
        let definition = Definition::new(self.form, self.name, self.level, &fields);
        let known = Box::leak(Box::new(Known {
            kinds,
            definition,
            earlier: ptr::null(),
        }));
        let _always_done = self.latest.fetch_update(AcqRel, Acquire, |latest| {
            known.earlier = latest;
            Some(known)
        });
        definition
    }
}

impl<V: Values, const N: usize> Enabled<V, N> {
    #[inline]
    fn list(values: &V) -> [Value; N] {
        let mut list = [0.value(); N];
        values.store(&mut list);
        list
    }

    #[inline]
    pub fn record(self, values: V) {
        // SAFETY: `values` borrows all that the list points to.
        unsafe { self.0.record(&Self::list(&values)) }
    }

    #[inline]
    pub fn enter(self, values: V) -> Span {
        // SAFETY: as in `record`.
        unsafe { self.0.enter(&Self::list(&values)) }
    }
}
