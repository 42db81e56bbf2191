//! Ties a thread's work to a span that `begin!` began.

use std::future::Future;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::definition::{Level, Span};

/// While this lives, its thread works for a span. It cannot go to another thread.
#[must_use = "the work ends when this is dropped; write `let _work = ...`"]
pub struct Work {
    _span: Span,
    _on_one_thread: PhantomData<*const ()>,
}

/// Until the result is dropped, this thread works for the span `id`.
pub fn work_for(id: u64) -> Work {
    Work {
        _span: crate::__site!(WorkFor, enter, Level::DebugLine, "", id),
        _on_one_thread: PhantomData,
    }
}

/// The future that [`working_for`] gives.
#[must_use = "a future does nothing unless it is awaited"]
pub struct WorkingFor<F> {
    id: u64,
    future: F,
}

/// Whichever thread polls `future` works for the span `id`, and none does while it waits.
pub fn working_for<F: Future>(id: u64, future: F) -> WorkingFor<F> {
    WorkingFor { id, future }
}

impl<F: Future> Future for WorkingFor<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let _work = work_for(self.id);
        // SAFETY: nothing moves `future` out of a pinned `WorkingFor`.
        unsafe { self.map_unchecked_mut(|this| &mut this.future) }.poll(context)
    }
}
