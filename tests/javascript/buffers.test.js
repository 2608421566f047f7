import assert from "node:assert/strict";
import test from "node:test";
import { BufferAccumulator, CellList, Density, device, download, f32, fails, openDevice, random, Scatter, shader, submit, u32, upload, wholeSums } from "./support.js";

test("a scatter reads and writes parts of buffers, and repeating it allocates and compiles nothing", async (t) => {
  const adder = await Scatter.create(device, { width: 2, op: "mean" });
  await adder.prepare({ count: 2, bins: 1 });
  const [indices, values, output] = [u32(7, 0, 0, 7), f32(9, 1, 2, 3, 6, 9), f32(9, 9, 9, 9)];
  const spans = Object.fromEntries(Object.entries({ indices, values, output }).map(([role, buffer]) => [role, { buffer, offset: 4 }]));
  const compiles = t.mock.method(device, "createComputePipeline");
  submit((encoder) => adder.record(encoder, { ...spans, count: 2, bins: 1 }));
  const allocations = t.mock.method(device, "createBuffer");
  submit((encoder) => adder.record(encoder, { ...spans, count: 2, bins: 1 }));
  assert.deepEqual([compiles.mock.callCount(), allocations.mock.callCount()], [0, 0]);
  assert.deepEqual(await adder.status(), { dropped: 0, firstDropped: undefined, step: undefined });
  assert.deepEqual(await download(output), [9, 2, 4, 9]);
});

test("a count on the GPU limits the rows", async () => {
  const [next, capacity, bins] = [random(2), 30_000, 5000];
  const [indices, values] = [new Uint32Array(capacity).map(() => next(bins)), new Float32Array(capacity).map(() => next(1 << 24))];
  const buffers = { indices: upload(indices), values: upload(values), output: upload(new Float32Array(bins)) };
  const adder = await Scatter.create(device);
  for (const count of [12_345, 0, 2 ** 32 - 1]) {
    submit((encoder) => adder.record(encoder, { ...buffers, count: { buffer: u32(1, count), offset: 4 } }));
    assert.deepEqual(await download(buffers.output), wholeSums(indices.slice(0, count), values, bins), `${count} rows`);
  }
  await adder.status();
});

test("a bad buffer is refused where it is given", async () => {
  const [adder, encoder] = [await Scatter.create(device), device.createCommandEncoder()];
  const good = { indices: u32(0, 0), values: f32(1, 2), output: f32(0) };
  for (const [bad, code, message] of [
    [{ values: f32(1) }, "BufferSpan", /`values` holds 1 numbers of f32, and 2 are needed/],
    [{ values: f32(1, 2, 3) }, "LengthMismatch", /expected 2 numbers but got 3; give a `stride`/],
    [{ bins: 2 }, "BufferSpan", /`output` holds 1/],
    [{ output: good.values }, "BufferSpan", /shares its buffer with `values`/],
    [{ indices: { buffer: good.indices, offset: 2 } }, "BufferSpan", /multiple of 4/],
    [{ output: upload(new Float32Array(1), 0) }, "BufferUsage", /GPUBufferUsage.STORAGE/],
    [{ values: Float32Array.of(1, 2) }, "Invalid", /must be a GPUBuffer/],
    [{ cont: 1 }, "Invalid", /no option `cont`/],
    [{ capacity: 1 }, "Invalid", /`count` that is a buffer/],
  ]) {
    await fails(() => adder.record(encoder, { ...good, ...bad }), code, message);
  }
  await fails(() => adder.record(null, good), "Invalid", /GPUCommandEncoder/);
  await adder.status();
});

test("padded rows are read by their stride, and refused without one", async () => {
  const buffers = { indices: u32(0, 0), values: f32(1, 2, 3, 99, 4, 5, 6, 99), output: f32(0, 0, 0) };
  const [padded, packed] = [await Scatter.create(device, { width: 3, stride: 4 }), await Scatter.create(device, { width: 3 })];
  submit((encoder) => padded.record(encoder, buffers));
  assert.deepEqual(await download(buffers.output), [5, 7, 9]);

  const [encoder, grid] = [device.createCommandEncoder(), { shape: [1, 1, 1], range: [[0, 9], [0, 9], [0, 9]] }];
  await fails(() => packed.record(encoder, buffers), "LengthMismatch", /stride/);
  await fails(() => packed.record(encoder, { ...buffers, count: u32(2) }), "LengthMismatch", /stride/);
  await fails(() => padded.record(encoder, { ...buffers, output: f32(0, 0, 0, 0) }), "BufferSpan", /results are not padded/);
  await fails(async () => (await Density.create(device, grid)).record(encoder, { points: buffers.values, output: f32(0) }), "LengthMismatch", /stride/);
});

test("work that was never submitted, or cut short, is an error and spoils nothing later", async () => {
  const [adder, buffers] = [await Scatter.create(device, { route: "direct" }), { indices: u32(0, 0), values: f32(1, 2), output: f32(0) }];
  adder.record(device.createCommandEncoder(), buffers);
  await fails(() => adder.status(), "Interrupted", /submit your encoder/);

  submit((encoder) => {
    const beginComputePass = () => {
      const pass = encoder.beginComputePass();
      const dispatch = pass.dispatchWorkgroups.bind(pass);
      pass.dispatchWorkgroups = (...grid) => (dispatch(...grid), (pass.dispatchWorkgroups = () => {}));
      return pass;
    };
    adder.record({ beginComputePass }, buffers);
  });
  await fails(() => adder.status(), "Interrupted");
  submit((encoder) => adder.record(encoder, buffers));
  await adder.status();
  assert.deepEqual(await download(buffers.output), [3]);
});

test("another device's buffer, and a lost device, are errors", async () => {
  const other = await openDevice();
  const adder = await Scatter.create(other);
  adder.record(other.createCommandEncoder(), { indices: u32(0), values: f32(1), output: f32(0) });
  await fails(() => adder.status(), "Device", /cannot be used with/);
  other.destroy();
  await fails(() => adder.status(), "DeviceLost");
});

test("an accumulator takes counted batches, and a dropped one spoils it until it is cleared", async () => {
  const [total, output] = [await BufferAccumulator.create(device, 1), f32(0)];
  await total.prepare({ capacity: 3 });
  const batch = (...values) => ({ indices: u32(0, 0, 9), values: f32(...values, 77), count: u32(2) });
  submit((encoder) => {
    total.recordAdd(encoder, batch(1e8, 3));
    total.recordAdd(encoder, batch(-1e8, 2));
  });
  await total.merge(await total.save());
  submit((encoder) => total.recordRead(encoder, { output }));
  assert.deepEqual([await download(output), (await total.status()).dropped], [[10], 0]);
  await fails(() => total.merge(Uint8Array.of(1, 2)), "DamagedState");

  total.recordAdd(device.createCommandEncoder(), batch(1, 1));
  await fails(() => total.status(), "Interrupted");
  await fails(() => total.save(), "Interrupted");
  submit((encoder) => total.recordClear(encoder));
  await total.status();
});

test("merges at once all count, and a change meanwhile is refused", async () => {
  const [total, output] = [await BufferAccumulator.create(device, 1), f32(0)];
  const add = () => submit((encoder) => total.recordAdd(encoder, { indices: u32(0), values: f32(3) }));
  add();
  const state = await total.save();
  const merges = [state, Uint8Array.of(1, 2), state, state].map((bytes) => total.merge(bytes));
  await fails(add, "Invalid", /merge is under way/);
  assert.deepEqual((await Promise.allSettled(merges)).map(({ status }) => status === "fulfilled"), [true, false, true, true]);
  add();
  submit((encoder) => total.recordRead(encoder, { output }));
  assert.deepEqual(await download(output), [15]);
});

test("a density takes padded points and a count on the GPU", async () => {
  const [splats, output] = [await Density.create(device, { shape: [2], range: [[0, 2]], kernel: "linear", stride: 2 }), f32(9, 9)];
  submit((encoder) => splats.record(encoder, { points: f32(0.75, 0, 5, 0, 1.5), weights: f32(4, 1, 1), output, count: u32(2) }));
  assert.deepEqual([await download(output), await splats.leftOut()], [[3, 1], { outside: 1, nonFinite: 0 }]);
  await fails(() => Density.create(device, { shape: [2] }), "Invalid", /no range/);
});

test("a shader finds in a cell list the neighbours that brute force does", async () => {
  const [next, count] = [random(3), 150];
  const xy = new Float32Array(400).map(() => next(160) / 16);
  const [list, positions] = [await CellList.create(device, { lengths: [10, 10], cutoff: 1, capacity: 200 }), upload(xy)];
  submit((encoder) => list.record(encoder, { positions, count: u32(count) }));
  const found = upload(new Uint32Array(count));
  const declarations = `${list.wgsl("near", 0, 0)}
    @group(0) @binding(2) var<storage> xy: array<vec2f>; @group(0) @binding(3) var<storage, read_write> found: array<u32>;`;
  const body = "var walk = near_around(xy[i]); while near_next(&walk) { let d = xy[i] - xy[walk.id]; found[i] += u32(dot(d, d) < 1.0); }";
  shader(declarations, body)(count, list.offsets, list.ids, positions, found);
  const ids = [...Array(count).keys()];
  const expected = ids.map((i) => ids.filter((j) => (xy[2 * i] - xy[2 * j]) ** 2 + (xy[2 * i + 1] - xy[2 * j + 1]) ** 2 < 1).length);
  assert.deepEqual(await download(found, Uint32Array), expected);

  submit((encoder) => list.record(encoder, { positions: f32(1, 1, NaN, 1) }));
  await fails(() => list.check(), "NonFinitePosition", /particle 1 /);
  await list.check();
});

for (const [rows, bins, width, route] of [[3000, 50, 1], [70_000, 40_000, 1, "partitioned"], [20_000, 3000, 16]]) {
  test(`once ${rows} rows of ${width} are prepared, any count allocates and compiles nothing`, async (t) => {
    const next = random(4);
    const [indices, values] = [new Uint32Array(rows).map(() => next(bins)), new Float32Array(rows * width).map(() => next(1 << 20))];
    const cells = Uint32Array.from(values, (_, at) => indices[Math.floor(at / width)] * width + (at % width));
    const [inputs, outputs] = [{ indices: upload(indices), values: upload(values) }, [0, 1].map(() => upload(new Float32Array(bins * width)))];
    const short = [1, 1001].map((count) => ({ count, indices: upload(indices.slice(0, count)), values: upload(values.slice(0, count * width)) }));
    const adder = await Scatter.create(device, { width, route });
    await adder.prepare({ count: rows, bins });
    const calls = ["createBuffer", "createComputePipeline", "createShaderModule", "createBindGroup"].map((name) => t.mock.method(device, name).mock);
    const frames = [[rows - 1, 7], [0, rows], [1234, 2], [rows, rows >> 1]].map((counts) => counts.map((count) => ({ ...inputs, count })));
    for (const [number, frame] of [...frames, short].entries()) {
      calls.forEach((mock) => mock.resetCalls());
      // Two counts in one submission must not get mixed up.
      submit((encoder) => frame.forEach((batch, at) => adder.record(encoder, { ...batch, output: outputs[at] })));
      const made = calls.map((mock) => mock.callCount());
      assert.deepEqual(made, [0, 0, 0, number === 2 ? 0 : made[3]]);
      for (const [at, { count }] of frame.entries()) {
        assert.deepEqual(await download(outputs[at]), wholeSums(cells.slice(0, count * width), values, bins * width), `${count} rows`);
      }
    }
    await adder.status();
  });
}

test("thousands of counts wait in one encoder, and each batch gets its own", async () => {
  const [total, output, batch] = [await BufferAccumulator.create(device, 1), f32(0), { indices: u32(0, 0, 0, 0, 0), values: f32(1, 1, 1, 1, 1) }];
  await total.prepare({ count: 5 });
  const counts = Array.from({ length: 1300 }, (_, at) => (at < 1024 ? 1 : 3));
  submit((encoder) => {
    counts.forEach((count) => total.recordAdd(encoder, { ...batch, count }));
    total.recordRead(encoder, { output });
  });
  await total.status();
  assert.deepEqual(await download(output), [1024 + 3 * 276]);
});

test("a prepared density takes fewer points from a shorter buffer, and compiles nothing", async (t) => {
  const [splats, output] = [await Density.create(device, { shape: [2], range: [[0, 2]] }), f32(9, 9)];
  await splats.prepare({ count: 5000 });
  const compiles = t.mock.method(device, "createShaderModule");
  submit((encoder) => splats.record(encoder, { points: f32(0.5, 1.5, 1.5, 1.5), output, count: 3 }));
  assert.deepEqual([await download(output), await splats.leftOut(), compiles.mock.callCount()], [[1, 2], { outside: 0, nonFinite: 0 }, 0]);
});
