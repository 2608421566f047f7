//! Catches wgpu's errors, which would otherwise be panics.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use crate::{Error, Gpu, Result};

impl Gpu {
    /// Runs `work` at once, and gives its outcome with a future for the errors that it raised.
    fn watch<T, W: FnOnce() -> T>(&self, work: W) -> (T, impl Future<Output = Result<()>> + use<T, W>) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let [internal, validation, memory] =
            [Internal, Validation, OutOfMemory].map(|filter| self.device().push_error_scope(filter));
        let outcome = work();
        let (memory, validation, internal) = (memory.pop(), validation.pop(), internal.pop());
        let errors = async move {
            if memory.await.is_some() {
                return Err(Error::OutOfMemory);
            }
            validation.await.or(internal.await).map_or(Ok(()), |error| Err(Error::Device(error.to_string())))
        };
        (outcome, errors)
    }

    /// Runs `work` and waits for its errors.
    pub(crate) async fn checked<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (outcome, errors) = self.watch(work);
        errors.await.map_err(|error| self.unless_lost(error))?;
        outcome
    }

    /// Runs `work` without waiting. Native wgpu knows the errors at once; a browser reports them
    /// later, when the work is submitted.
    pub(crate) fn checked_now<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (outcome, errors) = self.watch(work);
        if let Poll::Ready(errors) = pin!(errors).poll(&mut Context::from_waker(Waker::noop())) {
            errors.map_err(|error| self.unless_lost(error))?;
        }
        outcome
    }

    /// A lost device raises no error of its own but makes invalid objects, which cannot be mapped.
    /// Its callback would say so too, but that belongs to the device's owner.
    pub(super) fn is_lost(&self) -> bool {
        let probe = wgpu::BufferDescriptor {
            label: Some("accrue probe"),
            size: 4,
            usage: wgpu::BufferUsages::MAP_WRITE,
            mapped_at_creation: true,
        };
        let (alive, _) = self.watch(|| self.device().create_buffer(&probe).get_mapped_range_mut(..).is_ok());
        !alive
    }

    pub(super) fn unless_lost(&self, error: Error) -> Error {
        if !matches!(error, Error::OutOfMemory) && self.is_lost() { Error::DeviceLost } else { error }
    }

    /// Records and submits commands.
    pub(crate) async fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<T>) -> Result<T> {
        self.checked(|| {
            let mut encoder = self.device().create_command_encoder(&Default::default());
            let outcome = record(&mut encoder)?;
            self.queue().submit([encoder.finish()]);
            Ok(outcome)
        })
        .await
    }
}
