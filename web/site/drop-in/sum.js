// An exact sum with nothing but WebGPU and the text that `accrue wgsl --name heat` prints.

/**
 * Compiles the shader, and gives a function that sums values with it.
 * @param {GPUDevice} device
 * @returns {Promise<(values: Float32Array<ArrayBuffer>) => Promise<number>>}
 */
export async function exactSummer(device) {
  const [dropIn, own] = await Promise.all(["heat.wgsl", "sum.wgsl"].map(async (name) => (await fetch(name)).text()));
  const module = device.createShaderModule({ code: dropIn + own });
  const [add, total] = await Promise.all(
    ["add", "total"].map((entryPoint) => device.createComputePipelineAsync({ layout: "auto", compute: { module, entryPoint } })),
  );
  // The first line of the drop-in gives the size of its buffer: a header, and so much for each bin.
  const [headerBytes, binBytes] = (dropIn.match(/\d+/g) ?? []).map(Number);
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;

  return async (values) => {
    const heat = device.createBuffer({ size: headerBytes + binBytes, usage: STORAGE });
    const input = device.createBuffer({ size: values.byteLength, usage: STORAGE | COPY_DST });
    const totals = device.createBuffer({ size: 4, usage: STORAGE | COPY_SRC });
    const copy = device.createBuffer({ size: 4, usage: MAP_READ | COPY_DST });
    device.queue.writeBuffer(input, 0, values);

    const encoder = device.createCommandEncoder();
    /** @type {(pipeline: GPUComputePipeline, binding: number, buffer: GPUBuffer, groups: number) => void} */
    const run = (pipeline, binding, buffer, groups) => {
      const entries = [{ binding: 0, resource: { buffer: heat } }, { binding, resource: { buffer } }];
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
      pass.dispatchWorkgroups(groups);
      pass.end();
    };
    run(add, 1, input, Math.ceil(values.length / 64));
    run(total, 2, totals, 1);
    encoder.copyBufferToBuffer(totals, 0, copy, 0, 4);
    device.queue.submit([encoder.finish()]);

    await copy.mapAsync(GPUMapMode.READ);
    return new Float32Array(copy.getMappedRange())[0];
  };
}
