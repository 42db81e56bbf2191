//! The call sites. Each takes a constant `level: ...,` before its name.

/// Records an event: `event!("shop:order", item, price = 9.5)`, or with a level,
/// `event!(level: Level::Warning, "shop:retry")`.
#[macro_export]
macro_rules! event {
    (level: $level:expr, $name:expr $(, $($fields:tt)*)?) => {
        $crate::__site!(Event, record, $level, $name, $($($fields)*)?)
    };
    ($name:expr $(, $($fields:tt)*)?) => {
        $crate::event!(level: $crate::Level::DebugLine, $name $(, $($fields)*)?)
    };
}

/// Records `NAME_begin` with the fields, and gives a [`Span`](crate::Span) that records `NAME_end`
/// when it is dropped: `let _span = span!("shop:checkout", cart = 41)`.
#[macro_export]
macro_rules! span {
    (level: $level:expr, $name:expr $(, $($fields:tt)*)?) => {
        $crate::__site!(Span, enter, $level, $name, $($($fields)*)?)
    };
    ($name:expr $(, $($fields:tt)*)?) => {
        $crate::span!(level: $crate::Level::DebugLine, $name $(, $($fields)*)?)
    };
}

/// Begins a span that any thread or process may end: `begin!("shop:delivery", id, city)`.
#[macro_export]
macro_rules! begin {
    (level: $level:expr, $name:expr, $id:expr $(, $($fields:tt)*)?) => {
        $crate::__site!(Begin, record, $level, $name, id = $crate::detail::id($id), $($($fields)*)?)
    };
    ($name:expr, $id:expr $(, $($fields:tt)*)?) => {
        $crate::begin!(level: $crate::Level::DebugLine, $name, $id $(, $($fields)*)?)
    };
}

/// Ends the span that [`begin!`] began with this name and id: `end!("shop:delivery", id, late)`.
#[macro_export]
macro_rules! end {
    (level: $level:expr, $name:expr, $id:expr $(, $($fields:tt)*)?) => {
        $crate::__site!(End, record, $level, $name, id = $crate::detail::id($id), $($($fields)*)?)
    };
    ($name:expr, $id:expr $(, $($fields:tt)*)?) => {
        $crate::end!(level: $crate::Level::DebugLine, $name, $id $(, $($fields)*)?)
    };
}

/// Records a value over time: `counter!("shop:open_orders", orders.len())`.
#[macro_export]
macro_rules! counter {
    (level: $level:expr, $name:expr, $number:expr $(,)?) => {
        $crate::__site!(
            Counter,
            record,
            $level,
            $name,
            counter = $crate::detail::counted($number)
        )
    };
    ($name:expr, $number:expr $(,)?) => {
        $crate::counter!(level: $crate::Level::DebugLine, $name, $number)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __site {
    ($form:ident, $action:ident, $level:expr, $name:expr,
     $($field:ident $(= $value:expr)?),* $(,)?) => {
        match {
            static SITE: $crate::detail::Site<{ <[&str]>::len(&[$(stringify!($field)),*]) }> =
                $crate::detail::Site::new(
                    $crate::detail::Form::$form, $name, $level, [$(stringify!($field)),*]);
            &SITE
        }
        .enabled()
        {
            ::std::option::Option::Some(enabled) => {
                enabled.$action($crate::__values!($($field $(= $value)?,)*))
            }
            ::std::option::Option::None => ::std::default::Default::default(),
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __values {
    () => { () };
    ($field:ident, $($rest:tt)*) => { (&$field, $crate::__values!($($rest)*)) };
    ($field:ident = $value:expr, $($rest:tt)*) => { (&$value, $crate::__values!($($rest)*)) };
}
