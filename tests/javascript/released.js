// A program that names all that release 0.1.1 offers. It is never run: TypeScript checks it against the tarball.
// Each release adds lines, and changes none.

import { AccrueError, Append, BufferAccumulator, CellList, Density, DropIn, Scatter, density, scatter, scatterWithDetails } from "accrue";

/** @import { Binding, CellListOptions, DensityOptions, DropInOptions, NumberType, ScatterOptions, Status } from "accrue" */
/** @typedef {(device: GPUDevice, encoder: GPUCommandEncoder, buffer: GPUBuffer) => Promise<void>} Use */

/** @type {NumberType[]} */
export const types = ["f16", "bf16", "f32", "f64", "i32", "u32", "i64", "u64"];

/** @type {ScatterOptions[]} */
export const scatters = [
  { method: "exact", op: "sum", outOfRange: "error", indexType: "i32", route: "auto", width: 3, type: "f16", resultType: "f32" },
  { method: "fixed", op: "mean", outOfRange: "drop", indexType: "u32", route: "direct", bits: 32, step: 0.5 },
  { method: "float", op: "min", indexType: "i64", route: "workgroup", bits: 64, bounds: [1, 9] },
  { method: "cas", op: "max", indexType: "u64", route: "cached", positions: true },
  { op: "count", route: "merged", wrapping: true, scratchLimit: 1e9 },
  { route: "partitioned" },
  { route: "grouped" },
  { route: "banded" },
];

/** @type {DropInOptions[]} */
export const dropIns = [
  { op: "sum", type: "f32", range: [1, 9], flushToZero: true, workgroupSlots: 8, outOfRange: "drop" },
  { op: "min", type: "i32", method: "fixed", bits: 32, step: 0.5, bounds: [1, 9] },
  { op: "max" },
];

/** @type {DensityOptions[]} */
export const densities = [
  { kernel: "nearest", edges: [[1, 2], new Float64Array(2)], logAxes: [true, false], type: "f32", weightType: "f32", resultType: "f32" },
  { kernel: "linear", shape: [9], range: [[0, 1]], periodic: true, stride: 4, type: "f64", weightType: "f64", resultType: "f64" },
  { kernel: "gaussian", bandwidth: 1, pad: true },
  { bandwidth: [1, 2] },
];

/** @type {CellListOptions[]} */
export const cellLists = [
  { lengths: [9, 9], capacity: 9, cutoff: 1, origin: [0, 0], periodic: true, type: "f32", stride: 4 },
  { lengths: [9, 9], capacity: 9, shape: [3, 3], periodic: [true, false], type: "f64" },
];

/** @type {(status: Status) => [number, number | undefined, number | undefined]} */
const noted = ({ dropped, firstDropped, step }) => [dropped, firstDropped, step];

/** @type {(error: unknown) => string | false} */
export const code = (error) => error instanceof AccrueError && error.code + error.message;

/** @type {(device: GPUDevice) => Promise<[Float32Array, Float64Array, Uint32Array, Uint32Array, Float64Array[], number[]]>} */
export const onArrays = async (device) => {
  const details = await scatterWithDetails(device, new Int32Array(1), [1], 1, { op: "max", positions: true });
  noted(details);
  await scatter(device, [0], [1], 1, { ...scatters[0], initial: [2] });
  const { values, shape, edges, bandwidth, leftOut } = await density(device, [0], { shape: [9], weights: [1] });
  return [
    await scatter(device, [0], new Float32Array(1), 1),
    details.values,
    await scatter(device, [0], null, 1, { op: "count" }),
    details.positions,
    edges,
    [...values, ...shape, ...bandwidth, leftOut.outside, leftOut.nonFinite],
  ];
};

/** @type {Use} */
export const onBuffers = async (device, encoder, buffer) => {
  /** @type {Binding} */
  const part = { buffer, offset: 4, size: 4 };
  await Scatter.create(device);
  const once = await Scatter.create(device, scatters[0]);
  await once.prepare({ bins: 9 });
  await once.prepare({ bins: 9, count: 9, capacity: 9, onto: true });
  once.record(encoder, { indices: buffer, output: buffer, count: 9 });
  once.record(encoder, { indices: part, values: part, output: part, positions: part, onto: true, bins: 9, count: part, capacity: 9 });
  noted(await once.status());
  once.recordClearStatus(encoder);
  once.destroy();

  await BufferAccumulator.create(device, 9);
  const total = await BufferAccumulator.create(device, 9, scatters[0]);
  await total.prepare({ count: 9, capacity: 9 });
  total.recordAdd(encoder, { indices: buffer, values: buffer, count: buffer, capacity: 9 });
  total.recordRead(encoder, { output: buffer, positions: buffer, onto: true });
  total.recordClear(encoder);
  noted(await total.status());
  await total.merge(await total.save());
  await total.merge((await total.save()).buffer);
  total.destroy();
};

/** @type {Use} */
export const inShaders = async (device, encoder, buffer) => {
  await DropIn.create(device, 9);
  const heat = await DropIn.create(device, 9, dropIns[0]);
  heat.resize(heat.length + heat.buffer.size);
  heat.recordClear(encoder);
  heat.recordClearStatus(encoder);
  heat.recordRead(encoder, { output: buffer, onto: true, first: 1, length: 1, resultType: "f64" });
  await heat.read({ first: 1, length: (await heat.read()).length, resultType: "f64" });
  noted(await heat.status());
  await heat.merge(await heat.save());
  heat.destroy();

  const hits = await Append.create(device);
  const { taken, refused } = await hits.claims();
  hits.recordClear(encoder);
  hits.recordDispatchSize(encoder, taken + refused, hits.buffer);
  hits.destroy();
  device.createShaderModule({ code: heat.wgsl("a", 0, 0).concat(heat.wgslWithoutBinding("b"), hits.wgsl("c", 0, 1)) });
};

/** @type {Use} */
export const onPoints = async (device, encoder, buffer) => {
  const splats = await Density.create(device, densities[0]);
  const { outside, nonFinite } = await splats.leftOut();
  await splats.prepare({ count: outside, capacity: nonFinite, weighted: true });
  splats.record(encoder, { points: buffer, output: buffer });
  splats.record(encoder, { points: buffer, weights: buffer, output: buffer, count: buffer, capacity: 9 });
  splats.destroy();

  const near = await CellList.create(device, cellLists[0]);
  near.record(encoder, { positions: buffer, count: buffer, capacity: near.shape[0] });
  [near.ids, near.offsets, near.counts].forEach((list) => encoder.clearBuffer(list));
  await near.check();
  near.destroy();
  device.createShaderModule({ code: near.wgsl("near", 0, 0) });
};
