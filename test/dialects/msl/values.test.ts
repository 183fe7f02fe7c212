// Random interfaces are legalized and drawn. Each stage stores every component that it was given.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { useMetal } from '../../translate/msl/support.js';
import { declare, dice, HELPER, leaves, narrowed, type Shape, structs, valuesOf, vectors } from './shapes.js';
import { HEADER, legalized } from './support.js';

const run = useMetal();

const matrices = fc.record({
  kind: fc.constant('matrix'),
  columns: fc.constantFrom(2, 3),
  rows: fc.constantFrom(2, 4),
});
const upTo = (most: number) => (shape: Shape) => leaves(shape).length <= most;
const interfaces = fc.record({
  fetched: structs(vectors(['float'])).filter(upTo(10)),
  sent: structs(
    fc.oneof({ weight: 6, arbitrary: vectors(['float', 'half', 'int', 'uint', 'short']) }, matrices),
  ).filter(upTo(20)),
  rolls: dice,
  wrapper: fc.constantFrom('', '[[user(locn3)]]', '[[user(TEXCOORD)]]'),
});

const stores = (shape: Shape, root: string) =>
  leaves(shape).flatMap(({ components }) => components.map((component) => `*seen++ = ${root}${component};`));

function pipeline({ fetched, sent, rolls, wrapper }) {
  const received = narrowed(sent, rolls);
  const values = valuesOf(sent);
  // Only the first vertex has no drift, so the values arrive only if every leaf stays flat.
  const fills = leaves(sent).flatMap(({ path, components }) =>
    components.map((component, index) => `out.data${component} = ${values.get(path)[index]} + 100 * id;`),
  );
  const vertex = `${HEADER}${HELPER}${declare(fetched, 'Fetched')}${declare(sent, 'Sent')}
    struct In { Fetched data [[attribute(2)]]; };
    struct Out { Sent data ${wrapper}; float4 clip [[position]]; };
    vertex Out vs(In in [[stage_in]], uint id [[vertex_id]], device float* seen [[buffer(0)]]) {
      if (id == 0) { ${stores(fetched, 'in.data').join(' ')} }
      Out out; ${fills.join(' ')}
      out.clip = float4(id == 1 ? 3.0f : -1.0f, id == 2 ? 3.0f : -1.0f, 0.0f, 1.0f);
      return out;
    }`;
  const fragment = `${HEADER}${HELPER}${declare(received, 'Received')}
    struct In { float4 at [[position]]; Received data ${wrapper} [[flat]]; };
    struct Ink { float4 rgba; };  struct Out { Ink ink [[color(0)]]; };
    fragment Out fs(In in [[stage_in]], device float* seen [[buffer(1)]]) {
      ${stores(received, 'in.data').join(' ')}
      return Out{Ink{float4(in.at.xy, 7.0f, 8.0f)}};
    }`;
  const arrived = leaves(received).flatMap(({ path, components }) => values.get(path).slice(0, components.length));
  return { texts: [vertex, fragment], arrived };
}

it('random interfaces become legal, keep their bodies, and need no second pass', () =>
  fc.assert(
    fc.asyncProperty(interfaces, async (each) => {
      const { texts } = pipeline(each);
      const results = await legalized(texts);
      for (const [index, text] of texts.entries())
        expect(results[index]).toContain(text.slice(text.lastIndexOf(']]) {') + 3));
    }),
    { seed: 11, numRuns: 60 },
  ));

it.each(fc.sample(interfaces, { seed: 12, numRuns: 6 }))(
  'every leaf of random interface %# keeps its value',
  async (each) => {
    const { texts, arrived } = pipeline(each);
    const fetched = leaves(each.fetched).map(({ components }, leaf) => components.map((_, index) => 4 * leaf + index));
    const result = await run(
      (trial) => {
        const buffers = [fetched.flat(), arrived].map(({ length }) => trial.buffer(new Float32Array(length)));
        const attributes = fetched.map((_, leaf) => ({ location: 2 + leaf, format: 'rgba32float', offset: 16 * leaf }));
        const buffer = trial.buffer(Float32Array.from({ length: 120 }, (_, index) => index));
        const image = trial.image('rgba32float', [1, 1]);
        trial.render(
          texts.map((content, index) => ({ file: `stage${index}.metal`, content })),
          image,
          buffers.map((seen) => ({ buffer: seen })),
          { vertexBuffers: [{ buffer, offset: 0, stride: 160, stepMode: 'vertex', attributes }] },
        );
        for (const seen of buffers) trial.readBuffer(seen);
        trial.read(image);
      },
      { legalize: {} },
    );
    expect(result).toEqual([...fetched.flat(), ...arrived, 0.5, 0.5, 7, 8]);
  },
);

it('a record that is also plain data is read through its twin', async () => {
  const writer = `${HEADER}struct Point { float2 near; float4 far[2]; float weight; };
    kernel void first(device Point* out [[buffer(28)]]) { out[1] = Point{float2(1, 2), {float4(3), float4(4, 5, 6, 7)}, 8}; }`;
  const reader = `${HEADER}struct Point { float weight; array<float2, 2> far; };
    static float sum(Point point) { return point.far[0].x + point.weight; }
    kernel void second(const device Point* in [[buffer(22)]], device Point* out [[buffer(0)]]) {
      out[0] = in[1];
      out[0].weight = sum(in[1]) + in[1].far[1].y;
    }`;
  const result = await run(
    (trial) => {
      const [records, out] = [trial.buffer(new Float32Array(32)), trial.buffer(new Float32Array(6))];
      const bind = (...pairs) => ({
        bind: pairs.map(([binding, buffer]) => ({ set: 0, binding, descriptors: [{ buffer }] })),
      });
      trial.compute({ file: 'first.metal', content: writer }, [], bind([28, records]));
      trial.compute({ file: 'second.metal', content: reader }, [], bind([22, records], [0, out]));
      trial.readBuffer(out);
    },
    { legalize: {} },
  );
  expect(result.toSpliced(1, 1)).toEqual([16, 3, 3, 4, 5]);
});
