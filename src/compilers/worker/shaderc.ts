// shaderc's C interface (shaderc.h). The compiler object lives as long as the process: making its tables of built-ins
// costs as much as hundreds of shaders.
import type { Stage } from '../../interface/module.js';
import { IncludeBudget } from '../include-limits.js';
import type { IncludedFile } from '../includes.js';
import { binder, bytesAt, koffi, type Pointer } from './library.js';
import type { Reply, Request, ShadercOptions } from './protocol.js';

const SHADER_KINDS: Readonly<Record<Stage, number>> = {
  vertex: 0,
  fragment: 1,
  compute: 2,
  geometry: 3,
  'tessellation-control': 4,
  'tessellation-evaluation': 5,
  task: 26,
  mesh: 27,
};
const UNIFORM_KINDS = { s: 1, t: 2, u: 5 } as const;
const LANGUAGE_HLSL = 1;
const TARGET_VULKAN = 0;
const STATUS_SUCCESS = 0;

const IncludeResult = koffi.struct({
  name: 'void *',
  nameLength: 'size_t',
  content: 'void *',
  contentLength: 'size_t',
  userData: 'void *',
});
const Resolver = koffi.proto('void *IncludeResolver(void *, const char *, int, const char *, size_t)');
const Releaser = koffi.proto('void IncludeReleaser(void *, void *)');

/** The compilation under way, and the C memory that it has been lent. */
let files: readonly IncludedFile[] = [];
let byPath: ReadonlyMap<string, IncludedFile> = new Map();
let budget = new IncludeBudget();
/** glslang goes on after an include fails, so once a limit is passed every later include must fail too. */
let pastLimit: string | undefined;
const lent: Pointer[] = [];

function lend(text: string): [pointer: Pointer, length: number] {
  const bytes = Buffer.from(`${text}\0`);
  const pointer = koffi.alloc('uint8_t', bytes.length);
  koffi.encode(pointer, 'uint8_t', bytes, bytes.length);
  lent.push(pointer);
  return [pointer, bytes.length - 1];
}

/** An empty name means failure, and the content says why. */
function includedText(requested: string, from: string, depth: number): [name: string, content: string] {
  if (pastLimit) return ['', pastLimit];
  const index = byPath.get(from)?.includes.get(requested) ?? -1;
  const found = files[index];
  if (!found) return ['', 'Cannot find the file.'];
  if (found.guard && budget.has(index)) return [found.path, '\n'];
  pastLimit = budget.spend(index, found.text.length, depth);
  return pastLimit ? ['', pastLimit] : [found.path, found.text];
}

/** Serves the text that the cache's key was made from. */
function resolveInclude(_: Pointer, requested: string, _type: number, from: string, depth: number): Pointer {
  const [path, text] = includedText(requested, from, depth);
  const [name, nameLength] = lend(path);
  const [content, contentLength] = lend(text);
  const result = koffi.alloc(IncludeResult, 1);
  koffi.encode(result, IncludeResult, { name, nameLength, content, contentLength, userData: null });
  lent.push(result);
  return result;
}

const resolver = koffi.register(resolveInclude, koffi.pointer(Resolver));
const releaser = koffi.register(() => {}, koffi.pointer(Releaser));

const load = binder((library) => {
  const option = (name: string, ...types: string[]) =>
    library.func(`shaderc_compile_options_${name}`, 'void', ['void *', ...types]);
  const result = (name: string, type: string) => library.func(`shaderc_result_${name}`, type, ['void *']);
  const into = (name: string) =>
    library.func(`shaderc_compile_into_${name}`, 'void *', [
      'void *',
      'void *',
      'size_t',
      'int',
      'str',
      'str',
      'void *',
    ]);
  return {
    compiler: library.func('void *shaderc_compiler_initialize()')(),
    createOptions: library.func('void *shaderc_compile_options_initialize()'),
    releaseOptions: option('release'),
    define: option('add_macro_definition', 'str', 'size_t', 'str', 'size_t'),
    setLanguage: option('set_source_language', 'int'),
    setEnvironment: option('set_target_env', 'int', 'uint32_t'),
    setSpirv: option('set_target_spirv', 'int'),
    setIncludeCallbacks: option('set_include_callbacks', 'void *', 'void *', 'void *'),
    autoBind: option('set_auto_bind_uniforms', 'bool'),
    hlslIoMapping: option('set_hlsl_io_mapping', 'bool'),
    hlslOffsets: option('set_hlsl_offsets', 'bool'),
    setBindingBase: option('set_binding_base', 'int', 'uint32_t'),
    compile: into('spv'),
    preprocess: into('preprocessed_text'),
    status: result('get_compilation_status', 'int'),
    message: result('get_error_message', 'str'),
    length: result('get_length', 'size_t'),
    bytes: result('get_bytes', 'void *'),
    release: result('release', 'void'),
  };
});

type Shaderc = NonNullable<ReturnType<typeof load>>;

/** The same options as `glslcArguments` gives the program. */
function createOptions(api: Shaderc, { language, defines, versions, shifts, autoBind }: ShadercOptions): Pointer {
  const options = api.createOptions();
  api.setEnvironment(options, TARGET_VULKAN, (1 << 22) | (versions.vulkan << 12));
  api.setSpirv(options, (1 << 16) | (versions.spirv << 8));
  api.setIncludeCallbacks(options, resolver, releaser, null);
  for (const [name, value] of Object.entries(defines)) {
    api.define(options, name, Buffer.byteLength(name), value, Buffer.byteLength(value));
  }
  if (autoBind) api.autoBind(options, true);
  if (language === 'hlsl') {
    api.setLanguage(options, LANGUAGE_HLSL);
    for (const enable of [api.autoBind, api.hlslIoMapping, api.hlslOffsets]) enable(options, true);
  }
  for (const kind of ['t', 's', 'u'] as const)
    if (shifts) api.setBindingBase(options, UNIFORM_KINDS[kind], shifts[kind]);
  return options;
}

export function answer(request: Request & { kind: 'shaderc' }): Reply {
  const api = load(request.library);
  if (!api) return { kind: 'unloadable' };
  files = request.files;
  byPath = new Map(files.map((file) => [file.path, file]));
  [budget, pastLimit] = [new IncludeBudget(), undefined];
  const { stage, entryPoint, preprocess } = request.options;
  const options = createOptions(api, request.options);
  const [text, length] = lend(files[0]?.text ?? '');
  const run = preprocess ? api.preprocess : api.compile;
  const result = run(api.compiler, text, length, SHADER_KINDS[stage], files[0]?.path, entryPoint, options);
  const reply: Reply =
    api.status(result) === STATUS_SUCCESS
      ? { kind: 'done', bytes: bytesAt(api.bytes(result), Number(api.length(result))) }
      : { kind: 'refused', message: pastLimit ?? api.message(result) };
  api.release(result);
  api.releaseOptions(options);
  for (const pointer of lent.splice(0)) koffi.free(pointer);
  return reply;
}
