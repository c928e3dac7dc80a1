//! A verb that can wait once it has a result.
//!
//! A result borrows its table and its model. A verb is therefore a future, which keeps all three without a thread, so
//! that Python can have each form made when it is first wanted. Nothing here waits for input or output.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use evo_text::Result;

use crate::host::Host;

/// A verb with its arguments, which lacks only its host.
pub type Verb = Box<dyn FnOnce(Arc<dyn Host>) -> Job + Send>;

/// A verb on its host.
pub struct Job(Option<Pin<Box<dyn Future<Output = Result<()>> + Send>>>);

impl Job {
    pub(crate) fn new(verb: impl Future<Output = Result<()>> + Send + 'static) -> Self {
        Self(Some(Box::pin(verb)))
    }

    /// Has the result emitted. The first call does the work. Later ones emit it again, if the verb kept it.
    pub fn emit(&mut self) -> Result<()> {
        let mut verb = self.0.take().ok_or("this result is no longer held")?;
        match verb.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => return outcome,
            Poll::Pending => self.0 = Some(verb),
        }
        Ok(())
    }
}

/// Keeps what `emit` borrows, and calls it at each [`Job::emit`].
pub(crate) async fn offer(emit: impl Fn() -> Result<()>) -> Result<()> {
    poll_fn(move |_| emit().map_or_else(|error| Poll::Ready(Err(error)), |()| Poll::Pending)).await
}
