// The runner's tables against Apple's own metadata, which is what stands in for a Mac here.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CONSTANTS } from '../../../runners/metal/constants.js';
import { METHODS, PARENTS, STRUCTS } from '../../../runners/metal/selectors.js';
import { packagePath } from '../../../src/base/files.js';

const apple = (...parts) => packagePath('node_modules/@nativescript/macos-node-api', ...parts);
const declarations = ['Metal', 'Foundation', 'Runtime']
  .map((name) => readFileSync(apple(`types/${name}.d.ts`), 'utf8'))
  .join('\n');
const binary = readFileSync(
  apple('build/RelWithDebInfo/NativeScript.apple.node/macos-arm64/NativeScript.framework/Versions/0.1.0/NativeScript'),
  'latin1',
);

/** By name: what each class or protocol inherits from, and its member lines. */
const types = new Map();
for (const [, name, heritage, body] of declarations.matchAll(
  /^declare (?:class|interface) (\w+)(.*)\{\n((?: .*\n|\n)*)\}/gm,
)) {
  const known = types.get(name) ?? { parents: [], members: [] };
  known.parents.push(
    ...(heritage.replace(/<.*?>/g, '').match(/\b(NS|MTL)\w+/g) ?? []).filter((parent) => parent !== name),
  );
  known.members.push(
    ...body
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean),
  );
  types.set(name, known);
}

const membersOf = (name) => [
  ...types.get(name).members,
  ...types
    .get(name)
    .parents.filter((each) => types.has(each))
    .flatMap(membersOf),
];

/** The declarations join a selector's parts in camel case. Returns [result, ...parameters]. */
function declaredSignature(owner, selector) {
  const name = selector.replace('+', '').replace(/:(.?)/g, (_, next) => next.toUpperCase());
  const modifier = selector.startsWith('+') ? 'static ' : '(?:readonly )?';
  const pattern = new RegExp(`^${modifier}${name}(?:<.*?>)?(?:\\((.*)\\))?: (.*);$`);
  const [, parameters, result] =
    membersOf(owner)
      .map((line) => pattern.exec(line))
      .find(Boolean) ?? [];
  return (
    result && [
      result,
      ...(parameters
        ? parameters
            .split(/(?:^|, )\w+: /)
            .slice(1)
            .filter((type) => type !== 'This')
        : []),
    ]
  );
}

/** What the declarations may call each of our types. They do not tell integers from floats. */
function spellingOf(type) {
  const name = type.replace('?', '');
  if (name in CONSTANTS) return new RegExp(`^interop.Enum<typeof ${name}>$`);
  const special = {
    B: 'boolean',
    E: 'interop.PointerConvertible',
    p: 'interop.Pointer(Convertible)?',
    nil: 'interop.PointerConvertible|MTLBuffer \\| null',
    SEL: 'string',
    string: 'string',
    self: 'InstanceType<This>',
    NSString: 'string|InstanceType<This>',
    NSRange: '_NSRange',
    MTLDevice: 'ObjectType',
  };
  return new RegExp(`^(${/^(U|I|u32|float|double)$/.test(name) ? 'number' : (special[name] ?? name)})( \\| null)?$`);
}

const methods = Object.entries(METHODS).flatMap(([owner, own]) =>
  Object.entries(own).map(([selector, types]) => [owner, selector, types]),
);

describe('selectors', () => {
  test.each(methods)('%s %s', (owner, selector, signature) => {
    expect(binary.includes(`\0${selector.replace('+', '')}\0`)).toBe(true);
    expect(selector.split(':').length).toBe(signature.length);
    expect(declaredSignature(owner, selector)).toEqual(
      signature.map((type) => expect.stringMatching(spellingOf(type))),
    );
  });

  test('a selector is not found on another owner, or on the wrong side of its own', () => {
    expect(declaredSignature('MTLDevice', 'commandBuffer')).toBeUndefined();
    expect(declaredSignature('MTLRenderPassDescriptor', 'renderPassDescriptor')).toBeUndefined();
  });

  test('each is sent by the runner', () => {
    const folder = packagePath('runners/metal');
    const sources = readdirSync(folder).filter((name) => name.endsWith('.ts') && name !== 'selectors.ts');
    const text = sources.map((name) => readFileSync(`${folder}/${name}`, 'utf8')).join();
    expect(methods.filter(([, selector]) => !text.includes(`'${selector}'`))).toEqual([]);
  });
});

test.each(Object.entries(PARENTS))('%s inherits from %s', (child, parent) => {
  expect(types.get(child).parents).toContain(parent);
});

test.each(Object.entries(STRUCTS))('%s has its members in order', (name, members) => {
  const flattened = (struct) =>
    types.get(struct).members.flatMap((line) => {
      const [, member, type] = /^(\w+): (\w+);$/.exec(line) ?? [];
      return type === 'number' ? [member] : type ? flattened(type) : [];
    });
  expect(flattened(name === 'NSRange' ? '_NSRange' : name)).toEqual(Object.keys(members));
});

/** The declarations shorten these names further than Apple's headers do. */
const DECLARED_AS = { UInt16: 'Int16', UInt32: 'Int32', Clockwise: 'MTLWindingClockwise', CounterClockwise: 'Counter' };

test.each(Object.entries(CONSTANTS))('%s has its values', (name, constants) => {
  const [, body] = new RegExp(`^declare const ${name}: \\{([^}]*)`, 'm').exec(declarations);
  const declared = Object.fromEntries(
    [...body.matchAll(/(\w+): (\d+)/g)].map(([, key, value]) => [key, Number(value)]),
  );
  expect(declared).toMatchObject(
    Object.fromEntries(Object.entries(constants).map(([key, value]) => [DECLARED_AS[key] ?? key, value])),
  );
});

test('the functions that find devices exist', () => {
  expect(declarations).toContain('declare function MTLCreateSystemDefaultDevice(): MTLDevice;');
  expect(declarations).toContain('declare function MTLCopyAllDevices(): NSArray;');
});
