//! Every public item of release 0.1.0.

use super::*;

// Accumulator
const _: () = {
    fn traits() -> PhantomData<impl Debug + Send + Sync + Unpin> { PhantomData::<Accumulator<f32>> }
    async fn add_async<T: Value>(this: &mut Accumulator<T>, indices: &[impl Index], values: &[T]) -> Result<()> { Accumulator::add_async(this, indices, values).await }
    async fn read_async<T: Value, R: Value>(this: &mut Accumulator<T>) -> Result<Outcome<R>> { Accumulator::read_async::<R>(this).await }
    async fn read_onto_async<T: Value, R: Value>(this: &mut Accumulator<T>, initial: &[R]) -> Result<Outcome<R>> { Accumulator::read_onto_async::<R>(this, initial).await }
    async fn state_async<T: Value>(this: &Accumulator<T>) -> Result<State> { Accumulator::state_async(this).await }
    async fn merge_async<T: Value>(this: &mut Accumulator<T>, other: &State) -> Result<()> { Accumulator::merge_async(this, other).await }
    fn add<T: Value>(this: &mut Accumulator<T>, indices: &[impl Index], values: &[T]) -> Result<()> { Accumulator::add(this, indices, values) }
    fn read<T: Value, R: Value>(this: &mut Accumulator<T>) -> Result<Outcome<R>> { Accumulator::read::<R>(this) }
    fn read_onto<T: Value, R: Value>(this: &mut Accumulator<T>, initial: &[R]) -> Result<Outcome<R>> { Accumulator::read_onto::<R>(this, initial) }
    fn state<T: Value>(this: &Accumulator<T>) -> Result<State> { Accumulator::state(this) }
    fn merge<T: Value>(this: &mut Accumulator<T>, other: &State) -> Result<()> { Accumulator::merge(this, other) }
};

// Append
const _: () = {
    fn traits() -> PhantomData<impl Debug + Send + Sync + Unpin> { PhantomData::<Append> }
    fn new(gpu: &Gpu) -> Result<Append> { Append::new(gpu) }
    fn wgsl(this: &Append, name: &str, group: u32, binding: u32) -> String { Append::wgsl(this, name, group, binding) }
    fn buffer<'s>(this: &'s Append) -> &'s wgpu::Buffer { Append::buffer(this) }
    fn record_clear(this: &Append, encoder: &mut wgpu::CommandEncoder) { Append::record_clear(this, encoder) }
    async fn claims_async(this: &Append) -> Result<Claims> { Append::claims_async(this).await }
    fn claims(this: &Append) -> Result<Claims> { Append::claims(this) }
};

// BufferAccumulator
const _: () = {
    fn traits() -> PhantomData<impl Debug + Send + Sync + Unpin> { PhantomData::<BufferAccumulator> }
    fn new(gpu: &Gpu, values: Dtype, bins: usize, options: &Options) -> Result<BufferAccumulator> { BufferAccumulator::new(gpu, values, bins, options) }
    fn record_add(this: &mut BufferAccumulator, encoder: &mut wgpu::CommandEncoder, indices: Span<'_>, values: Span<'_>) -> Result<()> { BufferAccumulator::record_add(this, encoder, indices, values) }
    fn record_read(this: &BufferAccumulator, encoder: &mut wgpu::CommandEncoder, output: Output<'_>) -> Result<()> { BufferAccumulator::record_read(this, encoder, output) }
    fn record_clear(this: &mut BufferAccumulator, encoder: &mut wgpu::CommandEncoder) { BufferAccumulator::record_clear(this, encoder) }
    async fn status_async(this: &BufferAccumulator) -> Result<Status> { BufferAccumulator::status_async(this).await }
    fn status_buffer<'s>(this: &'s BufferAccumulator) -> &'s wgpu::Buffer { BufferAccumulator::status_buffer(this) }
    async fn state_async(this: &BufferAccumulator) -> Result<State> { BufferAccumulator::state_async(this).await }
    async fn merge_async(this: &mut BufferAccumulator, other: &State) -> Result<()> { BufferAccumulator::merge_async(this, other).await }
    fn status(this: &BufferAccumulator) -> Result<Status> { BufferAccumulator::status(this) }
    fn state(this: &BufferAccumulator) -> Result<State> { BufferAccumulator::state(this) }
    fn merge(this: &mut BufferAccumulator, other: &State) -> Result<()> { BufferAccumulator::merge(this, other) }
};

// Claims
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Claims> }
    fn fields(this: Claims) -> (u32, u64,) { let Claims { taken, refused, .. } = this; (taken, refused,) }
};

// DropIn
const _: () = {
    fn traits() -> PhantomData<impl Debug + Send + Sync + Unpin> { PhantomData::<DropIn> }
    fn new(gpu: &Gpu, len: usize, options: &DropInOptions) -> Result<DropIn> { DropIn::new(gpu, len, options) }
    fn wgsl(this: &DropIn, name: &str, group: u32, binding: u32) -> String { DropIn::wgsl(this, name, group, binding) }
    fn buffer<'s>(this: &'s DropIn) -> &'s wgpu::Buffer { DropIn::buffer(this) }
    fn record_clear(this: &DropIn, encoder: &mut wgpu::CommandEncoder) { DropIn::record_clear(this, encoder) }
    fn record_clear_status(this: &DropIn, encoder: &mut wgpu::CommandEncoder) { DropIn::record_clear_status(this, encoder) }
    fn record_read(this: &DropIn, encoder: &mut wgpu::CommandEncoder, output: Output<'_>) -> Result<()> { DropIn::record_read(this, encoder, output) }
    async fn status_async(this: &DropIn) -> Result<Status> { DropIn::status_async(this).await }
    fn status(this: &DropIn) -> Result<Status> { DropIn::status(this) }
};

// DropInOptions
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<DropInOptions> }
    const fn new() -> DropInOptions { DropInOptions::new() }
    const fn method(this: DropInOptions, method: Method) -> DropInOptions { DropInOptions::method(this, method) }
    const fn integer(this: DropInOptions) -> DropInOptions { DropInOptions::integer(this) }
    const fn range(this: DropInOptions, smallest: f32, largest: f32) -> DropInOptions { DropInOptions::range(this, smallest, largest) }
    const fn workgroup_slots(this: DropInOptions, slots: u32) -> DropInOptions { DropInOptions::workgroup_slots(this, slots) }
    const fn portable(this: DropInOptions, portable: bool) -> DropInOptions { DropInOptions::portable(this, portable) }
    fn wgsl(this: &DropInOptions, name: &str, group: u32, binding: u32) -> Result<String> { DropInOptions::wgsl(this, name, group, binding) }
    fn bytes_per_bin(this: &DropInOptions) -> Result<u64> { DropInOptions::bytes_per_bin(this) }
};

// Dtype
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Display + Eq + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Dtype> }
    fn variants(this: Dtype) {
        match this {
            Dtype::F16 => {}
            Dtype::Bf16 => {}
            Dtype::F32 => {}
            Dtype::F64 => {}
            Dtype::I32 => {}
            Dtype::U32 => {}
            Dtype::I64 => {}
            Dtype::U64 => {}
            _ => {}
        }
    }
    const fn size(this: Dtype) -> usize { Dtype::size(this) }
    const fn is_float(this: Dtype) -> bool { Dtype::is_float(this) }
};

// Engine
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + From<Gpu> + Send + Sync + Unpin> { PhantomData::<Engine> }
    async fn neighbors_async<T: Value + Into<f64>>(this: &Engine, positions: &[T], domain: &cells::Domain, cutoff: f64) -> Result<Vec<[u32; 2]>> { Engine::neighbors_async::<T>(this, positions, domain, cutoff).await }
    fn neighbors<T: Value + Into<f64>>(this: &Engine, positions: &[T], domain: &cells::Domain, cutoff: f64) -> Result<Vec<[u32; 2]>> { Engine::neighbors::<T>(this, positions, domain, cutoff) }
    async fn cell_list_async<T: Value + Into<f64>>(this: &Engine, positions: &[T], grid: &cells::Grid) -> Result<cells::Cells> { Engine::cell_list_async::<T>(this, positions, grid).await }
    fn cell_list<T: Value + Into<f64>>(this: &Engine, positions: &[T], grid: &cells::Grid) -> Result<cells::Cells> { Engine::cell_list::<T>(this, positions, grid) }
    async fn density_async<R: Value>(this: &Engine, points: density::Points<'_>, options: &density::GridOptions) -> Result<density::Estimate<R>> { Engine::density_async::<R>(this, points, options).await }
    fn density<R: Value>(this: &Engine, points: density::Points<'_>, options: &density::GridOptions) -> Result<density::Estimate<R>> { Engine::density::<R>(this, points, options) }
    async fn new_async() -> Result<Engine> { Engine::new_async().await }
    fn cpu() -> Engine { Engine::cpu() }
    fn gpu<'s>(this: &'s Engine) -> Option<&'s Gpu> { Engine::gpu(this) }
    async fn scatter_add_async<T: Value>(this: &Engine, indices: &[impl Index], values: &[T], bins: usize) -> Result<Vec<T>> { Engine::scatter_add_async::<T>(this, indices, values, bins).await }
    async fn scatter_async<R: Value>(this: &Engine, indices: &[impl Index], values: &[impl Value], bins: usize, options: &Options) -> Result<Outcome<R>> { Engine::scatter_async::<R>(this, indices, values, bins, options).await }
    async fn scatter_onto_async<R: Value>(this: &Engine, indices: &[impl Index], values: &[impl Value], initial: &[R], options: &Options) -> Result<Outcome<R>> { Engine::scatter_onto_async::<R>(this, indices, values, initial, options).await }
    fn accumulator<T: Value>(this: &Engine, bins: usize, options: &Options) -> Result<Accumulator<T>> { Engine::accumulator::<T>(this, bins, options) }
    fn new() -> Result<Engine> { Engine::new() }
    fn scatter_add<T: Value>(this: &Engine, indices: &[impl Index], values: &[T], bins: usize) -> Result<Vec<T>> { Engine::scatter_add::<T>(this, indices, values, bins) }
    fn scatter<R: Value>(this: &Engine, indices: &[impl Index], values: &[impl Value], bins: usize, options: &Options) -> Result<Outcome<R>> { Engine::scatter::<R>(this, indices, values, bins, options) }
    fn scatter_onto<R: Value>(this: &Engine, indices: &[impl Index], values: &[impl Value], initial: &[R], options: &Options) -> Result<Outcome<R>> { Engine::scatter_onto::<R>(this, indices, values, initial, options) }
};

// Error
const _: () = {
    fn traits() -> PhantomData<impl Debug + Display + From<std::collections::TryReserveError> + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe + std::error::Error> { PhantomData::<Error> }
    fn variants(this: Error) {
        match this {
            Error::IndexOutOfRange { position, count, .. } => { let _: (u64, u64,) = (position, count,); }
            Error::BinOutOfRange { lowest, count, .. } => { let _: (u64, u64,) = (lowest, count,); }
            Error::LengthMismatch { what, expected, found, .. } => { let _: (&'static str, u64, u64,) = (what, expected, found,); }
            Error::Overflow { position, .. } => { let _: (u64,) = (position,); }
            Error::ValueOutOfRange { .. } => {}
            Error::NonFinite { .. } => {}
            Error::NonFinitePosition { particle, .. } => { let _: (u64,) = (particle,); }
            Error::Invalid(inner) => { let _: String = inner; }
            Error::TooLarge { what, size, limit, .. } => { let _: (&'static str, u64, u64,) = (what, size, limit,); }
            Error::BufferUsage { what, needed, .. } => { let _: (&'static str, wgpu::BufferUsages,) = (what, needed,); }
            Error::BufferSpan { what, problem, .. } => { let _: (&'static str, String,) = (what, problem,); }
            Error::ScratchLimit { limit, .. } => { let _: (u64,) = (limit,); }
            Error::OutOfMemory => {}
            Error::DeviceLost => {}
            Error::Device(inner) => { let _: String = inner; }
            Error::NoAdapter => {}
            Error::NoSuchAdapter { name, available, .. } => { let _: (String, Vec<String>,) = (name, available,); }
            Error::DamagedState(inner) => { let _: String = inner; }
            Error::DamagedResults(inner) => { let _: String = inner; }
            Error::StateMismatch { ours, theirs, .. } => { let _: (String, String,) = (ours, theirs,); }
            _ => {}
        }
    }
};

// Fixed
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Fixed> }
    const fn bits32() -> Fixed { Fixed::bits32() }
    const fn bits64() -> Fixed { Fixed::bits64() }
    const fn step(this: Fixed, step: f64) -> Fixed { Fixed::step(this, step) }
    const fn bounds(this: Fixed, largest: f64, terms: u64) -> Fixed { Fixed::bounds(this, largest, terms) }
};

// Gpu
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + Send + Sync + Unpin> { PhantomData::<Gpu> }
    fn features(adapter: &wgpu::Adapter) -> wgpu::Features { Gpu::features(adapter) }
    fn limits(adapter: &wgpu::Adapter) -> wgpu::Limits { Gpu::limits(adapter) }
    async fn adapters_async() -> Vec<wgpu::Adapter> { Gpu::adapters_async().await }
    async fn adapter_async(name: Option<&str>) -> Result<wgpu::Adapter> { Gpu::adapter_async(name).await }
    async fn open_async(name: Option<&str>) -> Result<Gpu> { Gpu::open_async(name).await }
    async fn request_async(adapter: &wgpu::Adapter, features: wgpu::Features, limits: wgpu::Limits) -> Result<Gpu> { Gpu::request_async(adapter, features, limits).await }
    fn adapters() -> Vec<wgpu::Adapter> { Gpu::adapters() }
    fn adapter(name: Option<&str>) -> Result<wgpu::Adapter> { Gpu::adapter(name) }
    fn open(name: Option<&str>) -> Result<Gpu> { Gpu::open(name) }
    fn request(adapter: &wgpu::Adapter, features: wgpu::Features, limits: wgpu::Limits) -> Result<Gpu> { Gpu::request(adapter, features, limits) }
    fn upload<T: Value>(this: &Gpu, numbers: &[T]) -> Result<wgpu::Buffer> { Gpu::upload::<T>(this, numbers) }
    async fn download_async<T: Value>(this: &Gpu, span: Span<'_>) -> Result<Vec<T>> { Gpu::download_async::<T>(this, span).await }
    fn download<T: Value>(this: &Gpu, span: Span<'_>) -> Result<Vec<T>> { Gpu::download::<T>(this, span) }
    fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Gpu { Gpu::new(device, queue) }
    fn device<'s>(this: &'s Gpu) -> &'s wgpu::Device { Gpu::device(this) }
    fn queue<'s>(this: &'s Gpu) -> &'s wgpu::Queue { Gpu::queue(this) }
};

// Index
const _: () = {
    fn bounds<T: Index>() -> PhantomData<impl Copy + Send + Sync> { PhantomData::<T> }
    fn types() -> (PhantomData<impl Index>, PhantomData<impl Index>, PhantomData<impl Index>, PhantomData<impl Index>, PhantomData<impl Index>, PhantomData<impl Index>, PhantomData<impl Index>, PhantomData<impl Index>, PhantomData<impl Index>, PhantomData<impl Index>) { (PhantomData::<u8>, PhantomData::<i8>, PhantomData::<u16>, PhantomData::<i16>, PhantomData::<u32>, PhantomData::<i32>, PhantomData::<u64>, PhantomData::<i64>, PhantomData::<usize>, PhantomData::<isize>) }
};

// Method
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Method> }
    fn variants(this: Method) {
        match this {
            Method::Exact => {}
            Method::Fixed(inner) => { let _: Fixed = inner; }
            Method::Float => {}
            Method::Cas => {}
            _ => {}
        }
    }
};

const _: u32 = NO_POSITION;

// Op
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + Eq + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Op> }
    fn variants(this: Op) {
        match this {
            Op::Sum => {}
            Op::Mean => {}
            Op::Min => {}
            Op::Max => {}
            Op::Count => {}
            _ => {}
        }
    }
    fn result_type(this: Op, values: Dtype) -> Dtype { Op::result_type(this, values) }
};

// Options
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Options> }
    const fn new() -> Options { Options::new() }
    const fn op(this: Options, op: Op) -> Options { Options::op(this, op) }
    const fn method(this: Options, method: Method) -> Options { Options::method(this, method) }
    const fn width(this: Options, width: usize) -> Options { Options::width(this, width) }
    const fn wrapping(this: Options, wrapping: bool) -> Options { Options::wrapping(this, wrapping) }
    const fn positions(this: Options, positions: bool) -> Options { Options::positions(this, positions) }
    const fn out_of_range(this: Options, out_of_range: OutOfRange) -> Options { Options::out_of_range(this, out_of_range) }
    const fn route(this: Options, route: Route) -> Options { Options::route(this, route) }
    const fn scratch_limit(this: Options, bytes: u64) -> Options { Options::scratch_limit(this, bytes) }
    fn most_bins(this: &Options) -> usize { Options::most_bins(this) }
    fn accumulator_bytes(this: &Options, values: Dtype, bins: usize) -> Result<u64> { Options::accumulator_bytes(this, values, bins) }
};

// OutOfRange
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + Eq + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<OutOfRange> }
    fn variants(this: OutOfRange) {
        match this {
            OutOfRange::Error => {}
            OutOfRange::Drop => {}
            _ => {}
        }
    }
};

// Outcome
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Outcome<f32>> }
    fn fields<R>(this: Outcome<R>) -> (Vec<R>, Vec<u32>, Status,) { let Outcome { values, positions, status, .. } = this; (values, positions, status,) }
};

// Output
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Send + Sync + Unpin> { PhantomData::<Output<'static>> }
    fn overwrite<'a>(span: Span<'a>) -> Output<'a> { Output::overwrite(span) }
    fn onto<'a>(span: Span<'a>) -> Output<'a> { Output::onto(span) }
    fn positions<'a>(this: Output<'a>, span: Span<'a>) -> Output<'a> { Output::positions(this, span) }
};

// Result
const _: () = {
    fn alias<T, E>(usual: std::result::Result<T, Error>, any: std::result::Result<T, E>) -> (Result<T>, Result<T, E>) { (usual, any) }
};

// Route
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + Eq + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Route> }
    fn variants(this: Route) {
        match this {
            Route::Auto => {}
            Route::Direct => {}
            Route::Workgroup => {}
            Route::Cached => {}
            Route::Merged => {}
            Route::Partitioned => {}
            _ => {}
        }
    }
};

// Scatter
const _: () = {
    fn traits() -> PhantomData<impl Debug + Send + Sync + Unpin> { PhantomData::<Scatter> }
    fn new(gpu: &Gpu, options: &Options) -> Result<Scatter> { Scatter::new(gpu, options) }
    fn scratch_bytes(this: &Scatter, sizes: Sizes) -> Result<u64> { Scatter::scratch_bytes(this, sizes) }
    fn prepare(this: &Scatter, sizes: Sizes) -> Result<()> { Scatter::prepare(this, sizes) }
    fn record(this: &Scatter, encoder: &mut wgpu::CommandEncoder, indices: Span<'_>, values: Span<'_>, output: Output<'_>) -> Result<()> { Scatter::record(this, encoder, indices, values, output) }
    async fn status_async(this: &Scatter) -> Result<Status> { Scatter::status_async(this).await }
    fn status(this: &Scatter) -> Result<Status> { Scatter::status(this) }
    fn status_buffer<'s>(this: &'s Scatter) -> &'s wgpu::Buffer { Scatter::status_buffer(this) }
    fn record_clear_status(this: &Scatter, encoder: &mut wgpu::CommandEncoder) { Scatter::record_clear_status(this, encoder) }
};

// Sizes
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Sizes> }
    fn new(values: Dtype, rows: usize, bins: usize) -> Sizes { Sizes::new(values, rows, bins) }
    fn index(this: Sizes, index: Dtype) -> Sizes { Sizes::index(this, index) }
    fn result(this: Sizes, result: Dtype) -> Sizes { Sizes::result(this, result) }
    fn onto(this: Sizes, onto: bool) -> Sizes { Sizes::onto(this, onto) }
};

// Span
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Send + Sync + Unpin> { PhantomData::<Span<'static>> }
    fn of<'a, T: Value>(buffer: &'a wgpu::Buffer, len: usize) -> Span<'a> { Span::of::<T>(buffer, len) }
    fn new<'a>(buffer: &'a wgpu::Buffer, dtype: Dtype, len: usize) -> Span<'a> { Span::new(buffer, dtype, len) }
    fn at_byte<'a>(this: Span<'a>, offset: u64) -> Span<'a> { Span::at_byte(this, offset) }
};

// State
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + Display + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<State> }
    fn to_bytes(this: &State) -> Vec<u8> { State::to_bytes(this) }
    fn from_bytes(file: &[u8]) -> Result<State> { State::from_bytes(file) }
    fn dtype(this: &State) -> Dtype { State::dtype(this) }
    fn bins(this: &State) -> usize { State::bins(this) }
    fn width(this: &State) -> usize { State::width(this) }
    fn op(this: &State) -> Op { State::op(this) }
    fn rows(this: &State) -> u64 { State::rows(this) }
    fn status(this: &State) -> Status { State::status(this) }
    fn label<'s>(this: &'s State) -> &'s str { State::label(this) }
    fn with_label(this: State, label: impl Into<String>) -> State { State::with_label(this, label) }
    fn options(this: &State) -> Options { State::options(this) }
    fn merge(this: &mut State, other: &State) -> Result<()> { State::merge(this, other) }
};

// Status
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Status> }
    const _: u64 = Status::BYTES;
    fn from_words(words: [u32; 8]) -> Status { Status::from_words(words) }
    fn dropped(this: &Status) -> u64 { Status::dropped(this) }
    fn first_dropped(this: &Status) -> Option<u64> { Status::first_dropped(this) }
    fn step(this: &Status) -> Option<f64> { Status::step(this) }
    fn error_bound(this: &Status, terms: u64) -> Option<f64> { Status::error_bound(this, terms) }
    fn check(this: &Status, out_of_range: OutOfRange) -> Result<()> { Status::check(this, out_of_range) }
};

// Stopwatch
const _: () = {
    fn traits() -> PhantomData<impl Debug + Send + Sync + Unpin> { PhantomData::<Stopwatch> }
    fn new(gpu: &Gpu) -> Result<Stopwatch> { Stopwatch::new(gpu) }
    async fn time_async(this: &Stopwatch, record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<()>) -> Result<std::time::Duration> { Stopwatch::time_async(this, record).await }
    async fn samples_async(this: &Stopwatch, count: u32, record: impl FnMut(&mut wgpu::CommandEncoder) -> Result<()>) -> Result<Vec<std::time::Duration>> { Stopwatch::samples_async(this, count, record).await }
    async fn stages_async(this: &Stopwatch, record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<()>) -> Result<Vec<(&'static str, std::time::Duration)>> { Stopwatch::stages_async(this, record).await }
    fn time(this: &Stopwatch, record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<()>) -> Result<std::time::Duration> { Stopwatch::time(this, record) }
    fn samples(this: &Stopwatch, count: u32, record: impl FnMut(&mut wgpu::CommandEncoder) -> Result<()>) -> Result<Vec<std::time::Duration>> { Stopwatch::samples(this, count, record) }
    fn stages(this: &Stopwatch, record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<()>) -> Result<Vec<(&'static str, std::time::Duration)>> { Stopwatch::stages(this, record) }
};

// Value
const _: () = {
    fn bounds<T: Value>() -> PhantomData<impl bytemuck::Pod + Debug + Send + Sync> { PhantomData::<T> }
    const fn dtype<T: Value>() -> Dtype { T::DTYPE }
    fn types() -> (PhantomData<impl Value>, PhantomData<impl Value>, PhantomData<impl Value>, PhantomData<impl Value>, PhantomData<impl Value>, PhantomData<impl Value>, PhantomData<impl Value>, PhantomData<impl Value>) { (PhantomData::<half::f16>, PhantomData::<half::bf16>, PhantomData::<f32>, PhantomData::<f64>, PhantomData::<i32>, PhantomData::<u32>, PhantomData::<i64>, PhantomData::<u64>) }
};

// cells::CellList
const _: () = {
    fn traits() -> PhantomData<impl Debug + Send + Sync + Unpin> { PhantomData::<cells::CellList> }
    fn new(gpu: &Gpu, grid: &cells::Grid, capacity: usize) -> Result<cells::CellList> { cells::CellList::new(gpu, grid, capacity) }
    fn record(this: &cells::CellList, encoder: &mut wgpu::CommandEncoder, positions: Span<'_>, stride: usize) -> Result<()> { cells::CellList::record(this, encoder, positions, stride) }
    fn counts<'s>(this: &'s cells::CellList) -> &'s wgpu::Buffer { cells::CellList::counts(this) }
    fn offsets<'s>(this: &'s cells::CellList) -> &'s wgpu::Buffer { cells::CellList::offsets(this) }
    fn ids<'s>(this: &'s cells::CellList) -> &'s wgpu::Buffer { cells::CellList::ids(this) }
    fn wgsl(this: &cells::CellList, name: &str, group: u32, binding: u32) -> String { cells::CellList::wgsl(this, name, group, binding) }
    async fn check_async(this: &cells::CellList) -> Result<()> { cells::CellList::check_async(this).await }
    fn check(this: &cells::CellList) -> Result<()> { cells::CellList::check(this) }
};

// cells::Cells
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<cells::Cells> }
    fn fields(this: cells::Cells) -> (Vec<u32>, Vec<u32>, Vec<u32>,) { let cells::Cells { counts, offsets, ids, .. } = this; (counts, offsets, ids,) }
};

// cells::Domain
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<cells::Domain> }
    fn periodic(lengths: &[f64]) -> cells::Domain { cells::Domain::periodic(lengths) }
    fn open(lengths: &[f64]) -> cells::Domain { cells::Domain::open(lengths) }
    fn origin(this: cells::Domain, origin: &[f64]) -> cells::Domain { cells::Domain::origin(this, origin) }
    fn periodic_axes(this: cells::Domain, periodic: &[bool]) -> cells::Domain { cells::Domain::periodic_axes(this, periodic) }
};

// cells::Grid
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<cells::Grid> }
    fn new(domain: &cells::Domain, shape: &[usize]) -> Result<cells::Grid> { cells::Grid::new(domain, shape) }
    fn for_cutoff(domain: &cells::Domain, cutoff: f64, particles: usize) -> Result<cells::Grid> { cells::Grid::for_cutoff(domain, cutoff, particles) }
    fn shape<'s>(this: &'s cells::Grid) -> &'s [usize] { cells::Grid::shape(this) }
    fn cells(this: &cells::Grid) -> usize { cells::Grid::cells(this) }
    fn cell_of<T: Copy + Into<f64>>(this: &cells::Grid, position: &[T]) -> Result<usize> { cells::Grid::cell_of::<T>(this, position) }
};

// check::Report
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<check::Report> }
    fn fields(this: check::Report) -> (Vec<check::Verdict>,) { let check::Report { verdicts, .. } = this; (verdicts,) }
    fn passed(this: &check::Report) -> bool { check::Report::passed(this) }
    fn hash(this: &check::Report) -> u32 { check::Report::hash(this) }
};

// check::Verdict
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<check::Verdict> }
    fn fields(this: check::Verdict) -> (String, u32, Option<String>,) { let check::Verdict { name, hash, problem, .. } = this; (name, hash, problem,) }
};

// check::run
const _: () = {
    fn run(gpu: &Gpu, progress: impl FnMut(&check::Verdict, usize, usize)) -> Result<check::Report> { accrue::check::run(gpu, progress) }
};

// check::run_async
const _: () = {
    async fn run_async(gpu: &Gpu, progress: impl FnMut(&check::Verdict, usize, usize)) -> Result<check::Report> { accrue::check::run_async(gpu, progress).await }
};

// density::Density
const _: () = {
    fn traits() -> PhantomData<impl Debug + Send + Sync + Unpin> { PhantomData::<density::Density> }
    fn new(gpu: &Gpu, grid: &density::Grid) -> Result<density::Density> { density::Density::new(gpu, grid) }
    fn stride(this: density::Density, stride: usize) -> density::Density { density::Density::stride(this, stride) }
    fn record(this: &density::Density, encoder: &mut wgpu::CommandEncoder, coordinates: Span<'_>, weights: Option<Span<'_>>, output: Span<'_>) -> Result<()> { density::Density::record(this, encoder, coordinates, weights, output) }
    async fn left_out_async(this: &density::Density) -> Result<density::LeftOut> { density::Density::left_out_async(this).await }
    fn left_out(this: &density::Density) -> Result<density::LeftOut> { density::Density::left_out(this) }
    fn left_out_buffer<'s>(this: &'s density::Density) -> &'s wgpu::Buffer { density::Density::left_out_buffer(this) }
};

// density::Estimate
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<density::Estimate<f32>> }
    fn fields<R>(this: density::Estimate<R>) -> (Vec<R>, density::Grid, density::LeftOut,) { let density::Estimate { values, grid, left_out, .. } = this; (values, grid, left_out,) }
    fn new<R>(values: Vec<R>, grid: density::Grid, left_out: density::LeftOut) -> density::Estimate<R> { density::Estimate::new(values, grid, left_out) }
};

// density::Grid
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<density::Grid> }
    fn shape<'s>(this: &'s density::Grid) -> &'s [usize] { density::Grid::shape(this) }
    fn bins(this: &density::Grid) -> usize { density::Grid::bins(this) }
    fn range<'s>(this: &'s density::Grid) -> &'s [[f64; 2]] { density::Grid::range(this) }
    fn kernel(this: &density::Grid) -> density::Kernel { density::Grid::kernel(this) }
    fn bandwidth<'s>(this: &'s density::Grid) -> &'s [f64] { density::Grid::bandwidth(this) }
    fn periodic(this: &density::Grid) -> bool { density::Grid::periodic(this) }
    fn edges(this: &density::Grid) -> Vec<Vec<f64>> { density::Grid::edges(this) }
};

// density::GridOptions
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<density::GridOptions> }
    fn new(shape: &[usize]) -> density::GridOptions { density::GridOptions::new(shape) }
    fn range(this: density::GridOptions, range: &[[f64; 2]]) -> density::GridOptions { density::GridOptions::range(this, range) }
    fn kernel(this: density::GridOptions, kernel: density::Kernel) -> density::GridOptions { density::GridOptions::kernel(this, kernel) }
    fn bandwidth(this: density::GridOptions, bandwidth: &[f64]) -> density::GridOptions { density::GridOptions::bandwidth(this, bandwidth) }
    fn periodic(this: density::GridOptions, periodic: bool) -> density::GridOptions { density::GridOptions::periodic(this, periodic) }
    fn build(this: &density::GridOptions) -> Result<density::Grid> { density::GridOptions::build(this) }
    fn fit(this: &density::GridOptions, points: density::Points<'_>) -> Result<density::Grid> { density::GridOptions::fit(this, points) }
};

// density::HeatMap
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<density::HeatMap> }
    fn fields(this: density::HeatMap) -> (u32, u32, Vec<u8>,) { let density::HeatMap { width, height, rgba, .. } = this; (width, height, rgba,) }
    fn new<R: Value + Into<f64>>(estimate: &density::Estimate<R>, scale: density::Scale) -> Result<density::HeatMap> { density::HeatMap::new::<R>(estimate, scale) }
    fn to_png(this: &density::HeatMap) -> Result<Vec<u8>> { density::HeatMap::to_png(this) }
};

// density::Kernel
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + Eq + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<density::Kernel> }
    fn variants(this: density::Kernel) {
        match this {
            density::Kernel::Nearest => {}
            density::Kernel::Linear => {}
            density::Kernel::Gaussian => {}
            _ => {}
        }
    }
};

// density::LeftOut
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<density::LeftOut> }
    fn fields(this: density::LeftOut) -> (u64, u64,) { let density::LeftOut { outside, non_finite, .. } = this; (outside, non_finite,) }
    fn from_words([outside, non_finite]: [u32; 2]) -> density::LeftOut { density::LeftOut::from_words([outside, non_finite]) }
};

// density::PointSet
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<density::PointSet> }
    fn points<'s>(this: &'s density::PointSet) -> density::Points<'s> { density::PointSet::points(this) }
    fn count(this: &density::PointSet) -> usize { density::PointSet::count(this) }
};

// density::Points
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<density::Points<'static>> }
    fn new<'a, T: Value>(coordinates: &'a [T]) -> density::Points<'a> { density::Points::new::<T>(coordinates) }
    fn weights<'a, T: Value>(this: density::Points<'a>, weights: &'a [T]) -> density::Points<'a> { density::Points::weights::<T>(this, weights) }
};

// density::Scale
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + Eq + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<density::Scale> }
    fn variants(this: density::Scale) {
        match this {
            density::Scale::Log => {}
            density::Scale::Equalised => {}
            _ => {}
        }
    }
};

// density::Table
const _: () = {
    fn traits() -> PhantomData<impl Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<density::Table<'static>> }
    fn parse<'a>(bytes: &'a [u8]) -> Result<density::Table<'a>> { density::Table::parse(bytes) }
    fn names<'s, 'a>(this: &'s density::Table<'a>) -> &'s [String] { density::Table::names(this) }
    fn numeric_columns<'a>(this: &density::Table<'a>) -> Vec<usize> { density::Table::numeric_columns(this) }
    fn column<'a>(this: &density::Table<'a>, name: &str) -> Result<usize> { density::Table::column(this, name) }
    fn coordinate_columns<'a>(this: &density::Table<'a>, dimensions: usize, weight: Option<usize>) -> Result<Vec<usize>> { density::Table::coordinate_columns(this, dimensions, weight) }
    fn read<'a>(this: &density::Table<'a>, coordinates: &[usize], weight: Option<usize>) -> Result<density::PointSet> { density::Table::read(this, coordinates, weight) }
};

// lab::Experiment
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Display + Eq + FromStr + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<lab::Experiment> }
    fn variants(this: lab::Experiment) {
        match this {
            lab::Experiment::PlainAdd => {}
            lab::Experiment::UntakenBranch => {}
            lab::Experiment::FloatAdd => {}
            lab::Experiment::Subnormals => {}
            lab::Experiment::CellList => {}
            _ => {}
        }
    }
    const _: &[lab::Experiment] = lab::Experiment::ALL;
    fn name(this: lab::Experiment) -> &'static str { lab::Experiment::name(this) }
    fn question(this: lab::Experiment) -> &'static str { lab::Experiment::question(this) }
};

// lab::Finding
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<lab::Finding> }
    fn fields(this: lab::Finding) -> (lab::Experiment, &'static str, &'static str, String, lab::Verdict, String, bool,) { let lab::Finding { experiment, claim, thread, adapter, verdict, figure, software_timing, .. } = this; (experiment, claim, thread, adapter, verdict, figure, software_timing,) }
};

// lab::LabOptions
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + Default + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<lab::LabOptions> }
    fn new() -> lab::LabOptions { lab::LabOptions::new() }
    fn only(this: lab::LabOptions, experiments: &[lab::Experiment]) -> lab::LabOptions { lab::LabOptions::only(this, experiments) }
    fn quick(this: lab::LabOptions, quick: bool) -> lab::LabOptions { lab::LabOptions::quick(this, quick) }
};

// lab::Progress
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<lab::Progress> }
    fn fields(this: lab::Progress) -> (lab::Experiment, &'static str, usize, usize,) { let lab::Progress { experiment, study, done, total, .. } = this; (experiment, study, done, total,) }
};

// lab::Results
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + Default + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<lab::Results> }
    fn findings(this: &lab::Results) -> Vec<lab::Finding> { lab::Results::findings(this) }
    fn to_html(this: &lab::Results) -> String { lab::Results::to_html(this) }
    fn from_json(json: &str) -> Result<lab::Results> { lab::Results::from_json(json) }
    fn to_json(this: &lab::Results) -> String { lab::Results::to_json(this) }
    fn append(this: &mut lab::Results, other: lab::Results) { lab::Results::append(this, other) }
};

// lab::Verdict
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Display + Eq + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<lab::Verdict> }
    fn variants(this: lab::Verdict) {
        match this {
            lab::Verdict::Reproduced => {}
            lab::Verdict::NotReproduced => {}
            lab::Verdict::NotMeasurable => {}
            _ => {}
        }
    }
};

// lab::run
const _: () = {
    fn run(adapter: &wgpu::Adapter, options: &lab::LabOptions, progress: impl FnMut(lab::Progress)) -> Result<lab::Results> { accrue::lab::run(adapter, options, progress) }
};

// lab::run_async
const _: () = {
    async fn run_async(adapter: &wgpu::Adapter, options: &lab::LabOptions, progress: impl FnMut(lab::Progress)) -> Result<lab::Results> { accrue::lab::run_async(adapter, options, progress).await }
};
