//! Runs the function that its argument names.

use std::cell::Cell;
use std::future::Future;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::{fmt, thread};

use ringtail::{begin, counter, end, event, span, Field, Hex, Level};
use tracing_subscriber::prelude::*;

fn generic<T: Field>(value: T) {
    event!("rs:value", value);
}

fn values() -> Option<()> {
    let text = String::from("café");
    generic(-5i8);
    generic(u64::MAX);
    generic(0.25f32);
    generic(Hex(255u8));
    generic(&text);
    generic("");
    generic(&"whole"[..3]);
    generic(vec![1u16, 2]);
    generic(&[0.5; 0]);
    generic(-6i8);
    event!("rs:borrowed", text, r#type = text.len(),);
    event!("rs:never", n = None::<u8>?);
    Some(())
}

fn lazy() {
    let calls = Cell::new(0);
    let next = || calls.replace(calls.get() + 1);
    for _ in 0..2 {
        event!("rs:mild", n = next());
        let _span = span!("rs:span", n = next());
        begin!("rs:job", next());
        end!("rs:job", next());
        counter!("rs:count", next());
        event!(
            level: Level::Err,
            "rs:severe",
            first = next(),
            second = next()
        );
    }
    println!("{}", calls.get());
}

struct PendingOnce(bool);

impl Future for PendingOnce {
    type Output = ();
    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        match std::mem::replace(&mut self.0, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        }
    }
}

struct NoWaker;

impl Wake for NoWaker {
    fn wake(self: Arc<Self>) {}
}

/// Each poll is on a thread of its own.
fn tasks() {
    let id = ringtail::id_new();
    assert_eq!(
        ringtail::id_from_traceparent(&ringtail::id_to_traceparent(id)),
        Some(id)
    );
    assert_eq!(ringtail::id_from_traceparent("00-nonsense"), None);
    let mut tasks = [1, 2].map(|id| {
        Box::pin(ringtail::working_for(id, async move {
            let _span = span!("rs:task", n = id);
            PendingOnce(false).await;
        }))
    });
    for index in [0, 1, 0, 1] {
        let waker = Waker::from(Arc::new(NoWaker));
        let task = tasks[index].as_mut();
        thread::scope(|scope| {
            scope.spawn(|| task.poll(&mut Context::from_waker(&waker)));
        });
    }
}

struct Noisy;

impl fmt::Debug for Noisy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        println!("formatted");
        tracing::trace!("inside");
        out.write_str("noisy")
    }
}

fn layer() {
    tracing_subscriber::registry().with(ringtail::Layer).init();
    let [first, second] =
        [1, 2].map(|n| tracing::info_span!("job", n, status = tracing::field::Empty));
    first.record("status", 200u64);
    thread::spawn(|| drop(first)).join().unwrap();
    drop(second);
    tracing::info!(target: "db", value = ?Noisy);
    tracing::error!(text = "a", ratio = 0.5, big = i128::MAX);
}

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("values") => assert_eq!(values(), None),
        Some("lazy") => lazy(),
        Some("tasks") => tasks(),
        Some("layer") => layer(),
        other => panic!("no function {other:?}"),
    }
}
