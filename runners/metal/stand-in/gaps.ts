// What Metal's library has and ours lacks. A shader that fails to compile over one of these is a skip, not a refusal.
// A name that only a listed type has, such as a method of `intersector`, needs no entry.
import { readFileSync } from 'node:fs';
import { filesIn, INCLUDE } from './toolchain.js';

const FUNCTIONS = [
  '(simd|quad)_(all|any|ballot|vote|is_first|active_threads_mask|and|or|xor|min|max|broadcast(_first)?)',
  '(simd|quad)_((prefix_(in|ex)clusive_)?(sum|product)|shuffle(_xor|(_rotate|_and_fill)?_(up|down))?)',
  'quad_is_helper_thread|simdgroup_\\w+|make_filled_(simdgroup_)?matrix',
  'atomic_(load|store|exchange|min|max|compare_exchange_weak|fetch_[a-z]+)|atomic_flag\\w*',
  '(un)?pack(_\\w*(srgb|unorm10a2|snorm10a2|unorm565)\\w*)?|as_storage_type|(de)?interleave',
  'nextafter|a(sin|cos|tan2?)pi|(bezier|bspline|catmull_rom|hermite)((_second)?_derivative)?',
  'is_null_\\w+|sparse_\\w+|block_read|make_array_ref|make_uniform|os_log\\w*|assert',
  'move|forward|as_const|max_size|cbegin|cend|__(builtin|metal)_\\w+',
];

const TYPES = [
  'raytracing|ray|ray_data|intersector|intersection_\\w+|(instance_|primitive_)?acceleration_structure',
  'imageblock\\w*|threadgroup_imageblock',
  '(packed_)?bfloat\\d?|operator""(bf|BF)',
  '(simd|vector|matrix)_(packed_)?(bool|half|float|u?long|u?int|u?short|u?char)\\d(x\\d)?',
  'visible_function_table|function_handle|(render_|compute_)?(command|command_buffer|pipeline_state)',
  'primitive_type|cull_mode|winding|triangle_fill_mode|depth_clip_mode|depth_stencil_state|MTL\\w+IndirectArguments',
  'memory_coherence\\w*|max_anisotropy|reduction|rasterization_rate_map\\w*',
  'vertex_value|array_ref|uniform|nullptr_t|mpp|(cooperative_)?tensor\\w*|d?extents',
  'r(g|gb|gba)?(8|16|10a2|11b10|9e5)(unorm|snorm|f)?|srgba8unorm',
];

const CONSTANTS = [
  '(FLT|HALF|BFLOAT)_[A-Z_\\d]+|M_\\w+_(H|BF)|FP_ILOGB(0|NAN)|MAXBFLOAT|HUGE_VALBF|(SCHAR|U?INT\\d+|SIZE)_(MIN|MAX)',
  'memory_order_(acquire|release|acq_rel)',
  // Members of `numeric_limits`.
  'denorm_min|round_error|signaling_NaN|radix|(max_)?digits(10)?|(min|max)_exponent(10)?',
  'has_(infinity|quiet_NaN|signaling_NaN|denorm(_loss)?)|is_(specialized|signed|integer|exact|iec559|bounded|modulo)',
];

const TRAITS = [
  'is_(arithmetic|scalar|vector|matrix|unsigned|const|volatile|pointer|array|void|class|union|enum|empty|function)(_v)?',
  'is_(convertible|base_of|fundamental|object|packed_vector|([lr]value_)?reference|trivially_copyable)(_v)?',
  '(make_(signed|scalar)|decay|common_type|underlying_type|(add|remove)_(const|volatile|cv|pointer))(_t)?',
  'remove_(addrspace|coherent|extent)(_t)?|void_t|(conjunction|disjunction|negation|extent|rank)(_v)?|vec_elements',
];

const GAPS = new RegExp(`^(${[...FUNCTIONS, ...TYPES, ...CONSTANTS, ...TRAITS].join('|')})$`);

/** A function outside any struct, or a macro that defines one. */
const DEFINITION = /^(?:MSL_LIFT\d\(\w+, \w+, (\w+)|MSL_LIBM\d\((\w+)|[a-z_].*? (\w+)\()/gm;

/** Whether Metal's library has a function of this name. */
export function isLibraryFunction(name: string): boolean {
  const defines = (path: string): boolean =>
    [...readFileSync(path, 'utf8').matchAll(DEFINITION)].some((match) => match.includes(name));
  return GAPS.test(name) || name.startsWith('atomic_') || filesIn(INCLUDE).some(defines);
}

/** The ways in which g++ says that it does not know a name. */
const UNKNOWN = [
  /'(?:\w+::)*(\w+)'(?: in .*)? (?:was not declared|has not been declared|does not name a|is not a (?:member|namespace))/,
  /(?:has no member named|there are no arguments to|literal operator) '([\w"]+)'/,
];

/**
 * The name that this error of g++'s is about, if it is one of Metal's. A shader's own `ray` or `mesh` is none.
 * `templates` are the names before a `<` on the error's line, since g++ does not name an unknown base class.
 */
export function gapIn(error: string, templates: readonly string[]): string | undefined {
  const names = error.startsWith('expected template-name') ? templates : UNKNOWN.map((form) => form.exec(error)?.[1]);
  return names.find((name) => name !== undefined && GAPS.test(name));
}
