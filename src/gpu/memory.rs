//! Buffers: making them, filling them and reading them back.

use wgpu::BufferUsages;

use crate::error::{check_limit, invalid, zeroed};
use crate::{Error, Gpu, Result, Span, Status, Value};

/// Bytes read back at a time, which bounds the mapped copy.
const READ_BACK_BYTES: u64 = 64 << 20;

impl Gpu {
    fn create(&self, label: &str, bytes: u64, usage: BufferUsages, contents: &[u8]) -> Result<wgpu::Buffer> {
        // A binding holds at least one element, and the largest has 16 bytes.
        let size = bytes.max(16).next_multiple_of(4);
        check_limit("a buffer's size in bytes", size, self.device().limits().max_buffer_size)?;
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: !contents.is_empty() };
        self.checked_now(|| {
            let buffer = self.device().create_buffer(&descriptor);
            if descriptor.mapped_at_creation {
                let mut view = buffer.get_mapped_range_mut(..).map_err(|_| Error::DeviceLost)?;
                view.slice(..contents.len()).copy_from_slice(contents);
                drop(view);
                buffer.unmap();
            }
            Ok(buffer)
        })
    }

    /// A zeroed buffer for shaders and copies.
    pub(crate) fn storage(&self, label: &str, bytes: u64) -> Result<wgpu::Buffer> {
        self.create(label, bytes, Self::USAGES, &[])
    }

    /// A buffer for shaders and copies that holds `contents`.
    pub(crate) fn storage_with(&self, label: &str, contents: &[u8]) -> Result<wgpu::Buffer> {
        self.create(label, contents.len() as u64, Self::USAGES, contents)
    }

    const USAGES: BufferUsages =
        BufferUsages::STORAGE.union(BufferUsages::UNIFORM).union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

    /// A new storage buffer that holds `numbers` and can be copied to and from. Zeros pad it to a whole
    /// number of words, and to at least 16 bytes.
    pub fn upload<T: Value>(&self, numbers: &[T]) -> Result<wgpu::Buffer> {
        self.storage_with("accrue upload", bytemuck::cast_slice(numbers))
    }

    /// Reads a span back, after all work submitted so far. Its buffer needs `COPY_SRC`.
    pub async fn download_async<T: Value>(&self, span: Span<'_>) -> Result<Vec<T>> {
        if span.dtype != T::DTYPE {
            return invalid(format!("the span holds {} and cannot be read as {}", span.dtype, T::DTYPE));
        }
        span.check("downloaded", BufferUsages::COPY_SRC)?;
        let mut numbers = zeroed(span.len as usize)?;
        self.read_into(span.buffer, span.offset, bytemuck::cast_slice_mut(&mut numbers)).await?;
        Ok(numbers)
    }

    /// [`Gpu::download_async`], blocking.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn download<T: Value>(&self, span: Span<'_>) -> Result<Vec<T>> {
        pollster::block_on(self.download_async(span))
    }

    pub(crate) async fn read_into(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let skip = offset % 4;
        let most = READ_BACK_BYTES.min(self.device().limits().max_buffer_size / 8 * 4);
        let copy_usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let copy = self.create("accrue read-back", skip + most.min(bytes.len() as u64), copy_usage, &[])?;
        for (start, part) in (offset - skip..).step_by(most as usize).zip(bytes.chunks_mut(most as usize)) {
            let size = (skip + part.len() as u64).next_multiple_of(4);
            let (sender, receiver) = futures_channel::oneshot::channel();
            self.submit(|encoder| {
                encoder.copy_buffer_to_buffer(buffer, start, &copy, 0, size);
                Ok(())
            })
            .await?;
            self.checked(|| {
                copy.map_async(wgpu::MapMode::Read, ..size, |outcome| drop(sender.send(outcome)));
                // A browser cannot wait here, and maps when its event loop next runs.
                if let Err(error) = self.device().poll(wgpu::PollType::wait_indefinitely()) {
                    log::debug!("not waiting for the device: {error}");
                }
                Ok(())
            })
            .await?;
            if !matches!(receiver.await, Ok(Ok(()))) {
                return Err(Error::DeviceLost);
            }
            let view = copy.get_mapped_range(..size).map_err(|_| Error::DeviceLost)?;
            part.copy_from_slice(&view[skip as usize..][..part.len()]);
            drop(view);
            copy.unmap();
        }
        Ok(())
    }

    /// Reads the status at the start of `buffer`.
    pub(crate) async fn read_status(&self, buffer: &wgpu::Buffer) -> Result<Status> {
        let mut words = [0; 8];
        self.read_into(buffer, 0, bytemuck::cast_slice_mut(&mut words)).await?;
        Ok(Status::from_words(words))
    }
}
