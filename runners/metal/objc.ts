// Sends the messages of selectors.ts through `objc_msgSend`, and keeps Cocoa's ownership rule for its callers.

import { writeSync } from 'node:fs';
import koffi, { type LibraryHandle } from 'koffi';
import { Rejected, required } from '../../src/job/runner.js';
import { CONSTANTS, type Constant, type Enumeration } from './constants.js';
import { type ClassName, METHODS, PARENTS, STRUCTS } from './selectors.js';

type TypeSpec = Parameters<typeof koffi.sizeof>[0];
type Table = typeof METHODS;
type Inherited<C> = C extends keyof typeof PARENTS ? Table[(typeof PARENTS)[C]] : unknown;
type Methods<C extends ClassName> = Table[C] & Inherited<C> & Table['NSObject'];

type Children<C> = { [K in keyof typeof PARENTS]: (typeof PARENTS)[K] extends C ? Id<K> : never }[keyof typeof PARENTS];

type Argument<T> = T extends 'NSString' | 'string' | 'SEL'
  ? string
  : T extends ClassName
    ? Id<T> | Children<T>
    : T extends Enumeration
      ? Constant<T> | readonly Constant<T>[]
      : T extends keyof typeof STRUCTS
        ? Readonly<Record<keyof (typeof STRUCTS)[T], number>>
        : T extends 'B'
          ? boolean
          : T extends 'p'
            ? ArrayBufferView
            : T extends 'nil'
              ? null
              : number;

/** The caller passes no `NSError **`: a nil result throws a `Rejected` in the error's words. */
type Arguments<Types> = Types extends readonly [infer First, ...infer Rest]
  ? First extends 'E'
    ? []
    : [Argument<First>, ...Arguments<Rest>]
  : [];

type Value<T, Self extends ClassName> = T extends 'self'
  ? Id<Self>
  : T extends ClassName
    ? Id<T>
    : T extends `${infer C extends ClassName}?`
      ? Id<C> | null
      : T extends keyof Plain
        ? Plain[T]
        : number;
interface Plain {
  void: undefined;
  B: boolean;
  p: bigint;
  string: string;
}

type Takes<M> = M extends readonly [unknown, ...infer Types] ? Arguments<Types> : never;
type Gives<M, Self extends ClassName> = M extends readonly [infer T, ...unknown[]] ? Value<T, Self> : never;

/** An object, or for `+` selectors its class. */
export class Id<C extends ClassName> {
  constructor(
    readonly runtime: Runtime,
    readonly className: C,
    readonly pointer: bigint,
  ) {}

  send<S extends keyof Methods<C> & string>(selector: S, ...values: Takes<Methods<C>[S]>): Gives<Methods<C>[S], C> {
    return this.runtime.send(this.className, this.pointer, selector, values) as Gives<Methods<C>[S], C>;
  }

  toString(): string {
    return `<${this.className}>`;
  }
}

/** A call that went wrong. The message names its class, selector and arguments. */
export class MetalError extends Error {
  override readonly name: string = 'MetalError';
}

// BOOL is one byte on both architectures, but on x64 it is a signed char that may hold any value.
const SCALARS: Readonly<Record<string, TypeSpec>> = {
  void: 'void',
  U: 'uint64_t',
  I: 'int64_t',
  u32: 'uint32_t',
  B: 'int8_t',
  float: 'float',
  double: 'double',
  string: 'const char *',
  E: koffi.out(koffi.pointer('void *')),
};

const NATIVE_TYPES: Readonly<Record<string, TypeSpec>> = {
  ...SCALARS,
  ...Object.fromEntries(Object.keys(CONSTANTS).map((name) => [name, 'uint64_t'])),
  ...Object.fromEntries(
    Object.entries(STRUCTS).map(([name, members]) => {
      const fields = Object.entries(members).map(([member, type]) => [member, SCALARS[type]]);
      return [name, koffi.struct(Object.fromEntries(fields))];
    }),
  ),
};

const signatures: Readonly<Record<string, Readonly<Record<string, readonly [string, ...string[]]>>>> = METHODS;
const parents: Readonly<Record<string, string>> = PARENTS;
const enumerations: Readonly<Record<string, Readonly<Record<string, number>>>> = CONSTANTS;

interface Method {
  readonly selector: bigint;
  readonly result: string;
  readonly parameters: readonly string[];
  readonly call: (...values: unknown[]) => unknown;
}

function describeCall(className: string, selector: string, values: readonly unknown[]): string {
  const shown = values.map((value) => {
    if (value instanceof Id) return String(value);
    if (ArrayBuffer.isView(value)) return `<${value.byteLength} bytes>`;
    return JSON.stringify(typeof value === 'string' && value.length > 40 ? `${value.slice(0, 40)}...` : value);
  });
  return `${selector.startsWith('+') ? '+' : '-'}[${className} ${selector.replace('+', '')}](${shown.join(', ')})`;
}

export class Runtime {
  readonly #library: LibraryHandle;
  readonly #getClass: (name: string) => bigint | null;
  readonly #registerName: (name: string) => bigint;
  readonly #pushPool: () => bigint;
  readonly #popPool: (pool: bigint) => void;
  readonly #methods = new Map<string, Method>();
  /** What each open scope must release, the innermost last. The first is never closed. */
  readonly #scopes: bigint[][] = [[]];
  /** An Objective-C exception ends the process, so only a line written beforehand can name the call. */
  readonly #tracing = process.env.INTERSTAGE_METAL_TRACE === '1';

  constructor(library: LibraryHandle) {
    this.#library = library;
    this.#getClass = library.func('void *objc_getClass(const char *)');
    this.#registerName = library.func('void *sel_registerName(const char *)');
    this.#pushPool = library.func('void *objc_autoreleasePoolPush()');
    this.#popPool = library.func('void objc_autoreleasePoolPop(void *)');
  }

  trace(call: string): void {
    if (this.#tracing) writeSync(process.stderr.fd, `metal: ${call}\n`);
  }

  class<C extends ClassName>(name: C): Id<C> {
    const pointer = this.#getClass(name);
    if (!pointer) throw new MetalError(`objc_getClass("${name}") returned nil`);
    return new Id(this, name, pointer);
  }

  create<C extends ClassName>(name: C): Id<C> {
    return this.send(name, this.class(name).pointer, '+new', []) as Id<C>;
  }

  /** Runs `work` in an autorelease pool, and then releases what its `new` messages returned. */
  scope<T>(work: () => T): T {
    const pool = this.#pushPool();
    const owned: bigint[] = [];
    this.#scopes.push(owned);
    try {
      return work();
    } finally {
      this.#scopes.pop();
      for (const pointer of owned.reverse()) this.send('NSObject', pointer, 'release', []);
      this.#popPool(pool);
    }
  }

  /** Hands an object that the innermost scope owns to the scope around it. */
  keep<C extends ClassName>(object: Id<C>): Id<C> {
    const inner = required(this.#scopes.at(-1), 'a scope');
    const index = inner.lastIndexOf(object.pointer);
    required(this.#scopes.at(-2), 'an outer scope').push(required(inner[index], `the owner of ${object}`));
    inner.splice(index, 1);
    return object;
  }

  /** The untyped form of `Id.send`. */
  send(className: ClassName, receiver: bigint, name: string, values: readonly unknown[]): unknown {
    const { selector, result, parameters, call } = this.#method(className, name);
    const error: (bigint | null)[] = [null];
    const lowered = parameters.map((type, index) => (type === 'E' ? error : this.#lower(type, values[index])));
    if (this.#tracing) this.trace(describeCall(className, name, values));
    const returned = call(receiver, selector, ...lowered);
    if (result === 'B') return returned !== 0;
    if (returned === null && !result.endsWith('?')) {
      // Only a nil result is a failure: a library that compiled with warnings comes with an error too.
      if (error[0]) throw new Rejected(describeError(new Id(this, 'NSError', error[0])));
      throw new MetalError(`${describeCall(className, name, values)} returned nil`);
    }
    if (typeof returned !== 'bigint' || result === 'p') return returned;
    if (result in NATIVE_TYPES) return Number(returned);
    if (/^\+?new/.test(name)) this.#scopes.at(-1)?.push(returned);
    return new Id(this, result === 'self' ? className : (result.replace('?', '') as ClassName), returned);
  }

  #lower(type: string, value: unknown): unknown {
    if (value instanceof Id) return value.pointer;
    if (type === 'NSString') return this.class('NSString').send('+stringWithUTF8String:', String(value)).pointer;
    if (type === 'SEL') return this.#registerName(String(value));
    if (type === 'B') return Number(value);
    const constants = enumerations[type];
    if (!constants) return value;
    return [value].flat().reduce<number>((bits, name) => bits | required(constants[String(name)], `${type}${name}`), 0);
  }

  /** `objc_msgSend` is declared anew with each method's exact prototype: arm64 passes variadic arguments elsewhere. */
  #method(className: string, name: string): Method {
    const key = `${className} ${name}`;
    let method = this.#methods.get(key);
    if (!method) {
      const signature = [className, parents[className] ?? '', 'NSObject'].map((owner) => signatures[owner]?.[name]);
      const [result, ...parameters] = required(signature.find(Boolean), `the signature of ${key}`);
      const native = (type: string): TypeSpec => NATIVE_TYPES[type] ?? 'void *';
      const call = this.#library.func('objc_msgSend', native(result), ['void *', 'void *', ...parameters.map(native)]);
      method = { selector: this.#registerName(name.replace('+', '')), result, parameters, call };
      this.#methods.set(key, method);
    }
    return method;
  }
}

export function describeError(error: Id<'NSError'>): string {
  return error.send('localizedDescription').send('UTF8String').trim();
}
