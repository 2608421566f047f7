//! What release 0.1.1 added.

use super::*;

// Append
const _: () = {
    fn record_dispatch_size(this: &Append, encoder: &mut wgpu::CommandEncoder, workgroup_size: u32, arguments: Span<'_>) -> Result<()> { Append::record_dispatch_size(this, encoder, workgroup_size, arguments) }
};

// Destination
const _: () = {
    fn traits() -> PhantomData<impl Debug + RefUnwindSafe + Send + Sync + Unpin> { PhantomData::<Destination<'static>> }
    fn overwrite<'a>(element: impl Into<Element>, bytes: &'a mut [u8]) -> Destination<'a> { Destination::overwrite(element, bytes) }
    fn onto<'a>(element: impl Into<Element>, bytes: &'a mut [u8]) -> Destination<'a> { Destination::onto(element, bytes) }
    fn positions<'a>(this: Destination<'a>, positions: &'a mut [u32]) -> Destination<'a> { Destination::positions(this, positions) }
};

// DropIn
const _: () = {
    fn resize(this: &mut DropIn, len: usize) -> Result<()> { DropIn::resize(this, len) }
    fn wgsl_without_binding(this: &DropIn, name: &str) -> String { DropIn::wgsl_without_binding(this, name) }
    fn record_read_from(this: &DropIn, encoder: &mut wgpu::CommandEncoder, first: usize, output: Output<'_>) -> Result<()> { DropIn::record_read_from(this, encoder, first, output) }
    fn status_buffer<'s>(this: &'s DropIn) -> &'s wgpu::Buffer { DropIn::status_buffer(this) }
    async fn state_async(this: &DropIn) -> Result<State> { DropIn::state_async(this).await }
    async fn merge_async(this: &mut DropIn, other: &State) -> Result<()> { DropIn::merge_async(this, other).await }
    fn state(this: &DropIn) -> Result<State> { DropIn::state(this) }
    fn merge(this: &mut DropIn, other: &State) -> Result<()> { DropIn::merge(this, other) }
};

// DropInOptions
const _: () = {
    const fn op(this: DropInOptions, op: Op) -> DropInOptions { DropInOptions::op(this, op) }
    const fn flush_to_zero(this: DropInOptions, flushes: bool) -> DropInOptions { DropInOptions::flush_to_zero(this, flushes) }
    fn wgsl_without_binding(this: &DropInOptions, name: &str) -> Result<String> { DropInOptions::wgsl_without_binding(this, name) }
};

// Element
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Display + Eq + From<Dtype> + FromStr + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Element> }
    fn variants(this: Element) {
        match this {
            Element::Bool => {}
            Element::I8 => {}
            Element::I16 => {}
            Element::I32 => {}
            Element::I64 => {}
            Element::U8 => {}
            Element::U16 => {}
            Element::U32 => {}
            Element::U64 => {}
            Element::F16 => {}
            Element::Bf16 => {}
            Element::F32 => {}
            Element::F64 => {}
            Element::Complex64 => {}
            Element::Complex128 => {}
            _ => {}
        }
    }
    const fn size(this: Element) -> usize { Element::size(this) }
    const fn dtype(this: Element) -> Dtype { Element::dtype(this) }
    const fn is_complex(this: Element) -> bool { Element::is_complex(this) }
    fn part(this: Element) -> Element { Element::part(this) }
    const fn is_float(this: Element) -> bool { Element::is_float(this) }
    fn range(this: Element) -> Option<std::ops::RangeInclusive<i128>> { Element::range(this) }
    fn integer(this: Element, bytes: &[u8]) -> Option<i128> { Element::integer(this, bytes) }
    fn float(this: Element, bytes: &[u8]) -> f64 { Element::float(this, bytes) }
    fn result_of(this: Element, op: Op) -> Element { Element::result_of(this, op) }
};

// Engine
const _: () = {
    fn untyped_accumulator(this: &Engine, values: impl Into<Element>, bins: usize, options: &Options) -> Result<UntypedAccumulator> { Engine::untyped_accumulator(this, values, bins, options) }
    async fn pairs_async<T: Value + Into<f64>>(this: &Engine, positions: &[T], domain: &cells::Domain, cutoff: f64, images: cells::Images) -> Result<cells::Pairs> { Engine::pairs_async::<T>(this, positions, domain, cutoff, images).await }
    fn pairs<T: Value + Into<f64>>(this: &Engine, positions: &[T], domain: &cells::Domain, cutoff: f64, images: cells::Images) -> Result<cells::Pairs> { Engine::pairs::<T>(this, positions, domain, cutoff, images) }
    fn density_accumulator(this: &Engine, grid: &density::Grid) -> density::DensityAccumulator { Engine::density_accumulator(this, grid) }
    async fn stream_into_async(this: &Engine, source: &mut impl Source, destination: Destination<'_>, options: &Options) -> Result<Status> { Engine::stream_into_async(this, source, destination, options).await }
    async fn stream_async(this: &Engine, source: &mut impl Source, bins: usize, options: &Options) -> Result<UntypedAccumulator> { Engine::stream_async(this, source, bins, options).await }
    fn stream_into(this: &Engine, source: &mut impl Source, destination: Destination<'_>, options: &Options) -> Result<Status> { Engine::stream_into(this, source, destination, options) }
    fn stream(this: &Engine, source: &mut impl Source, bins: usize, options: &Options) -> Result<UntypedAccumulator> { Engine::stream(this, source, bins, options) }
    async fn scatter_into_async(this: &Engine, indices: Numbers<'_>, values: Numbers<'_>, destination: Destination<'_>, options: &Options) -> Result<Status> { Engine::scatter_into_async(this, indices, values, destination, options).await }
    fn scatter_into(this: &Engine, indices: Numbers<'_>, values: Numbers<'_>, destination: Destination<'_>, options: &Options) -> Result<Status> { Engine::scatter_into(this, indices, values, destination, options) }
    fn threads(this: Engine, count: usize) -> Engine { Engine::threads(this, count) }
    fn release_scratch(this: &Engine) { Engine::release_scratch(this) }
};

// Error
const _: () = {
    fn traits() -> PhantomData<impl From<std::io::Error>> { PhantomData::<Error> }
    fn variants(this: Error) {
        match this {
            Error::ValueOutOfRange { example, .. } => { let _: (Option<(u64, f64)>,) = (example,); }
            Error::NonFinite { example, .. } => { let _: (Option<(u64, f64)>,) = (example,); }
            Error::TooLarge { remedy, .. } => { let _: (String,) = (remedy,); }
            Error::Interrupted => {}
            Error::Cancelled => {}
            Error::Spoiled => {}
            Error::LayoutMismatch => {}
            Error::Io(inner) => { let _: String = inner; }
            _ => {}
        }
    }
};

// Numbers
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Numbers<'static>> }
    fn new<'a>(element: impl Into<Element>, bytes: &'a [u8]) -> Numbers<'a> { Numbers::new(element, bytes) }
    fn of<'a, T: Value>(numbers: &'a [T]) -> Numbers<'a> { Numbers::of::<T>(numbers) }
};

// Options
const _: () = {
    const fn skip_nan(this: Options, skip_nan: bool) -> Options { Options::skip_nan(this, skip_nan) }
    const fn index_per_value(this: Options, index_per_value: bool) -> Options { Options::index_per_value(this, index_per_value) }
};

// Place
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Eq + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<Place> }
    fn variants(this: Place) {
        match this {
            Place::Cpu => {}
            Place::Gpu => {}
            _ => {}
        }
    }
};

// Route
const _: () = {
    fn variants(this: Route) {
        match this {
            Route::Grouped => {}
            Route::Banded => {}
            _ => {}
        }
    }
};

// Source
const _: () = {
    struct Own<'a>(&'a [u32]);
    impl Source for Own<'_> {
        fn rows(&self) -> usize { self.0.len() }
        fn read(&mut self, rows: std::ops::Range<usize>) -> Result<(Numbers<'_>, Numbers<'_>)> { let numbers = Numbers::of(&self.0[rows]); Ok((numbers, numbers)) }
    }
};

// Span
const _: () = {
    fn counted_by<'a>(this: Span<'a>, buffer: &'a wgpu::Buffer, offset: u64) -> Span<'a> { Span::counted_by(this, buffer, offset) }
};

// State
const _: () = {
    fn write_to(this: &State, out: impl std::io::Write) -> std::io::Result<()> { State::write_to(this, out) }
};

// Status
const _: () = {
    fn place(this: &Status) -> Option<Place> { Status::place(this) }
};

// UntypedAccumulator
const _: () = {
    fn traits() -> PhantomData<impl Debug + Send + Sync + Unpin> { PhantomData::<UntypedAccumulator> }
    fn place(this: &UntypedAccumulator) -> Place { UntypedAccumulator::place(this) }
    async fn add_async(this: &mut UntypedAccumulator, indices: Numbers<'_>, values: Numbers<'_>) -> Result<()> { UntypedAccumulator::add_async(this, indices, values).await }
    async fn read_into_async(this: &mut UntypedAccumulator, destination: Destination<'_>) -> Result<Status> { UntypedAccumulator::read_into_async(this, destination).await }
    async fn state_async(this: &UntypedAccumulator) -> Result<State> { UntypedAccumulator::state_async(this).await }
    async fn into_state_async(this: UntypedAccumulator) -> Result<State> { UntypedAccumulator::into_state_async(this).await }
    async fn merge_async(this: &mut UntypedAccumulator, other: &State) -> Result<()> { UntypedAccumulator::merge_async(this, other).await }
    fn add(this: &mut UntypedAccumulator, indices: Numbers<'_>, values: Numbers<'_>) -> Result<()> { UntypedAccumulator::add(this, indices, values) }
    fn read_into(this: &mut UntypedAccumulator, destination: Destination<'_>) -> Result<Status> { UntypedAccumulator::read_into(this, destination) }
    fn state(this: &UntypedAccumulator) -> Result<State> { UntypedAccumulator::state(this) }
    fn into_state(this: UntypedAccumulator) -> Result<State> { UntypedAccumulator::into_state(this) }
    fn merge(this: &mut UntypedAccumulator, other: &State) -> Result<()> { UntypedAccumulator::merge(this, other) }
};

// cancellable
const _: () = {
    fn cancellable<T>(should_stop: impl FnMut() -> bool + 'static, work: impl FnOnce() -> T) -> T { accrue::cancellable::<T>(should_stop, work) }
};

// cells::CellList
const _: () = {
    fn changing(gpu: &Gpu, grid: &cells::Grid, capacity: usize) -> Result<cells::CellList> { cells::CellList::changing(gpu, grid, capacity) }
    fn set_grid(this: &mut cells::CellList, grid: &cells::Grid) -> Result<()> { cells::CellList::set_grid(this, grid) }
    fn status_buffer<'s>(this: &'s cells::CellList) -> &'s wgpu::Buffer { cells::CellList::status_buffer(this) }
};

// cells::Domain
const _: () = {
    fn slanted(vectors: &[f64]) -> cells::Domain { cells::Domain::slanted(vectors) }
};

// cells::Images
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + Eq + Hash + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<cells::Images> }
    fn variants(this: cells::Images) {
        match this {
            cells::Images::Nearest => {}
            cells::Images::All => {}
            _ => {}
        }
    }
};

// cells::Pairs
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + Default + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<cells::Pairs> }
    fn fields(this: cells::Pairs) -> (Vec<[u32; 2]>, Vec<[i32; 3]>, Vec<f64>,) { let cells::Pairs { ids, shifts, distances, .. } = this; (ids, shifts, distances,) }
};

// check::Report
const _: () = {
    const _: usize = check::Report::FIRST_CASES;
    fn full_hash(this: &check::Report) -> u32 { check::Report::full_hash(this) }
};

// density::DensityAccumulator
const _: () = {
    fn traits() -> PhantomData<impl Debug + Send + Sync + Unpin> { PhantomData::<density::DensityAccumulator> }
    async fn add_async(this: &mut density::DensityAccumulator, points: density::Points<'_>) -> Result<()> { density::DensityAccumulator::add_async(this, points).await }
    async fn read_async<R: Value>(this: &mut density::DensityAccumulator) -> Result<density::Estimate<R>> { density::DensityAccumulator::read_async::<R>(this).await }
    fn add(this: &mut density::DensityAccumulator, points: density::Points<'_>) -> Result<()> { density::DensityAccumulator::add(this, points) }
    fn read<R: Value>(this: &mut density::DensityAccumulator) -> Result<density::Estimate<R>> { density::DensityAccumulator::read::<R>(this) }
};

// density::Estimate
const _: () = {
    fn normalize<R: Value + Into<f64>>(this: &mut density::Estimate<R>) -> Result<()> { density::Estimate::normalize(this) }
};

// density::Grid
const _: () = {
    fn op(this: &density::Grid) -> Op { density::Grid::op(this) }
};

// density::GridOptions
const _: () = {
    fn with_edges(edges: &[impl AsRef<[f64]>]) -> density::GridOptions { density::GridOptions::with_edges(edges) }
    fn log_axes(this: density::GridOptions, log: &[bool]) -> density::GridOptions { density::GridOptions::log_axes(this, log) }
    fn op(this: density::GridOptions, op: Op) -> density::GridOptions { density::GridOptions::op(this, op) }
    fn pad(this: density::GridOptions, pad: bool) -> density::GridOptions { density::GridOptions::pad(this, pad) }
};

// density::Points
const _: () = {
    fn total_weight<'a>(this: &density::Points<'a>, dimensions: usize) -> f64 { density::Points::total_weight(this, dimensions) }
};

// io::Atoms
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<io::Atoms> }
    fn fields(this: io::Atoms) -> (Vec<f64>, Option<[f64; 9]>, [bool; 3],) { let io::Atoms { positions, cell, periodic, .. } = this; (positions, cell, periodic,) }
    fn parse(bytes: &[u8]) -> Result<Option<io::Atoms>> { io::Atoms::parse(bytes) }
};

// io::Form
const _: () = {
    fn traits() -> PhantomData<impl Clone + Debug + Display + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<io::Form> }
    fn fields(this: io::Form) -> (Element, Vec<usize>,) { let io::Form { element, row_shape, .. } = this; (element, row_shape,) }
    fn new(element: Element, row_shape: &[usize]) -> io::Form { io::Form::new(element, row_shape) }
    fn width(this: &io::Form) -> usize { io::Form::width(this) }
    fn of(state: &State) -> Result<io::Form> { io::Form::of(state) }
    fn label(this: &io::Form, state: State) -> State { io::Form::label(this, state) }
};

// io::HeatMap
const _: () = {
    fn same(this: density::HeatMap) -> io::HeatMap { this }
    fn with_axes<R: Value + Into<f64>>(estimate: &density::Estimate<R>, scale: io::Scale, names: &[impl AsRef<str>], quantity: &str) -> Result<io::HeatMap> { io::HeatMap::with_axes::<R>(estimate, scale, names, quantity) }
};

// io::NpyReader
const _: () = {
    fn traits() -> PhantomData<impl Debug + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<io::NpyReader<std::fs::File>> }
    fn new<R: std::io::Read + std::io::Seek>(file: R) -> Result<io::NpyReader<R>> { io::NpyReader::new(file) }
    fn element<R: std::io::Read + std::io::Seek>(this: &io::NpyReader<R>) -> Element { io::NpyReader::element(this) }
    fn shape<'s, R: std::io::Read + std::io::Seek>(this: &'s io::NpyReader<R>) -> &'s [usize] { io::NpyReader::shape(this) }
    fn rows<R: std::io::Read + std::io::Seek>(this: &io::NpyReader<R>) -> usize { io::NpyReader::rows(this) }
    fn row_shape<'s, R: std::io::Read + std::io::Seek>(this: &'s io::NpyReader<R>) -> &'s [usize] { io::NpyReader::row_shape(this) }
    fn width<R: std::io::Read + std::io::Seek>(this: &io::NpyReader<R>) -> usize { io::NpyReader::width(this) }
    fn batches<R: std::io::Read + std::io::Seek>(this: &io::NpyReader<R>) -> impl Iterator<Item = std::ops::Range<usize>> { io::NpyReader::batches(this) }
    fn bytes<R: std::io::Read + std::io::Seek>(this: &mut io::NpyReader<R>, rows: std::ops::Range<usize>) -> Result<Vec<u8>> { io::NpyReader::bytes(this, rows) }
    fn read_into<R: std::io::Read + std::io::Seek>(this: &mut io::NpyReader<R>, rows: std::ops::Range<usize>, bytes: &mut Vec<u8>) -> Result<()> { io::NpyReader::read_into(this, rows, bytes) }
    fn floats<R: std::io::Read + std::io::Seek>(this: &mut io::NpyReader<R>, rows: std::ops::Range<usize>) -> Result<Vec<f64>> { io::NpyReader::floats(this, rows) }
    fn converted<R: std::io::Read + std::io::Seek, T>(this: &mut io::NpyReader<R>, rows: std::ops::Range<usize>, convert: impl Fn(Element, &[u8]) -> T) -> Result<Vec<T>> { io::NpyReader::converted::<T>(this, rows, convert) }
};

// io::PointSet
const _: () = {
    fn same(this: density::PointSet) -> io::PointSet { this }
    fn into_coordinates(this: io::PointSet) -> Vec<f64> { io::PointSet::into_coordinates(this) }
};

// io::Scale
const _: () = {
    fn same(this: density::Scale) -> io::Scale { this }
    fn variants(this: io::Scale) {
        match this {
            io::Scale::Linear => {}
            _ => {}
        }
    }
};

// io::Table
const _: () = {
    fn same(this: density::Table<'_>) -> io::Table<'_> { this }
    fn columns(this: &io::Table<'_>, names: &[impl AsRef<str>]) -> Result<Vec<usize>> { io::Table::columns(this, names) }
    fn parse_with<'a>(bytes: &'a [u8], options: &io::TableOptions) -> Result<io::Table<'a>> { io::Table::parse_with(bytes, options) }
    fn open<'a>(path: impl AsRef<std::path::Path>, options: &io::TableOptions) -> Result<io::Table<'a>> { io::Table::open(path, options) }
    fn read_batches<'a>(this: &io::Table<'a>, coordinates: &[usize], weight: Option<usize>, take: impl FnMut(io::PointSet) -> Result<()>) -> Result<()> { io::Table::read_batches(this, coordinates, weight, take) }
};

// io::TableOptions
const _: () = {
    fn traits() -> PhantomData<impl Clone + Copy + Debug + Default + Eq + PartialEq + RefUnwindSafe + Send + Sync + Unpin + UnwindSafe> { PhantomData::<io::TableOptions> }
    fn new() -> io::TableOptions { io::TableOptions::new() }
    fn skip_rows(this: io::TableOptions, skip_rows: usize) -> io::TableOptions { io::TableOptions::skip_rows(this, skip_rows) }
    fn header(this: io::TableOptions, header: bool) -> io::TableOptions { io::TableOptions::header(this, header) }
    fn delimiter(this: io::TableOptions, delimiter: u8) -> io::TableOptions { io::TableOptions::delimiter(this, delimiter) }
    fn quotes(this: io::TableOptions, quotes: bool) -> io::TableOptions { io::TableOptions::quotes(this, quotes) }
    fn suggest_flags(this: io::TableOptions, suggest_flags: bool) -> io::TableOptions { io::TableOptions::suggest_flags(this, suggest_flags) }
};

// io::shape_text
const _: () = {
    fn shape_text(shape: &[usize]) -> String { accrue::io::shape_text(shape) }
};

// io::write_npy
const _: () = {
    fn write_npy(out: impl std::io::Write, element: impl Into<Element>, shape: &[usize], bytes: &[u8]) -> Result<()> { accrue::io::write_npy(out, element, shape, bytes) }
};

// io::write_npy_header
const _: () = {
    fn write_npy_header(out: impl std::io::Write, element: impl Into<Element>, shape: &[usize]) -> Result<()> { accrue::io::write_npy_header(out, element, shape) }
};

// lab::Results
const _: () = {
    fn to_text(this: &lab::Results, verdicts: bool) -> String { lab::Results::to_text(this, verdicts) }
    fn interruption<'s>(this: &'s lab::Results) -> Option<&'s str> { lab::Results::interruption(this) }
};
