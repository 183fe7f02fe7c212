#include "loader.h"

#include <cxxabi.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

#if defined(__x86_64__)
enum { RELOCATE_RELATIVE = R_X86_64_RELATIVE, RELOCATE_WORD = R_X86_64_64 };
enum { RELOCATE_DATA = R_X86_64_GLOB_DAT, RELOCATE_CALL = R_X86_64_JUMP_SLOT };
#elif defined(__aarch64__)
enum { RELOCATE_RELATIVE = R_AARCH64_RELATIVE, RELOCATE_WORD = R_AARCH64_ABS64 };
enum { RELOCATE_DATA = R_AARCH64_GLOB_DAT, RELOCATE_CALL = R_AARCH64_JUMP_SLOT };
#endif

// All that a shader may import: what include/msl/math.h calls, and what the C++ compiler calls to copy and fill.
#define IMPORT(name) \
  { #name, reinterpret_cast < uintptr_t>(name) }
#define IMPORT_DOUBLE(name) \
  { #name, reinterpret_cast < uintptr_t>(static_cast <double (*)(double)>(name)) }
const std::unordered_map<std::string, uintptr_t> IMPORTS = {
    IMPORT(acosf),      IMPORT(acoshf),     IMPORT(asinf),       IMPORT(asinhf), IMPORT(atanf),   IMPORT(atanhf),
    IMPORT(atan2f),     IMPORT(cosf),       IMPORT(coshf),       IMPORT(sinf),   IMPORT(sinhf),   IMPORT(tanf),
    IMPORT(tanhf),      IMPORT(expf),       IMPORT(exp2f),       IMPORT(logf),   IMPORT(log2f),   IMPORT(log10f),
    IMPORT(sqrtf),      IMPORT(powf),       IMPORT(ceilf),       IMPORT(floorf), IMPORT(rintf),   IMPORT(roundf),
    IMPORT(truncf),     IMPORT(fabsf),      IMPORT(copysignf),   IMPORT(fdimf),  IMPORT(fmaxf),   IMPORT(fminf),
    IMPORT(fmodf),      IMPORT(fmaf),       IMPORT(frexpf),      IMPORT(ldexpf), IMPORT(ilogbf),  IMPORT_DOUBLE(cos),
    IMPORT_DOUBLE(sin), IMPORT_DOUBLE(tan), IMPORT_DOUBLE(sqrt), IMPORT(memcpy), IMPORT(memmove), IMPORT(memset),
};
#undef IMPORT
#undef IMPORT_DOUBLE

uintptr_t importedSymbol(const char* name) {
  if (const auto found = IMPORTS.find(name); found != IMPORTS.end()) return found->second;
  char* demangled = strncmp(name, "_Z", 2) == 0 ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr;
  const std::string shown = demangled ? demangled : name;
  free(demangled);
  fail("undefined symbol `%s`: neither the shader nor the stand-in's library defines it", shown.c_str());
}

int protectionOf(const Elf64_Phdr& segment) {
  return PROT_READ | (segment.p_flags & PF_W ? PROT_WRITE : 0) | (segment.p_flags & PF_X ? PROT_EXEC : 0);
}

}  // namespace

LoadedModule::~LoadedModule() {
  if (base) munmap(base, size);
}

void LoadedModule::relocate(List<Elf64_Rela> relocations, const Elf64_Sym* symbols, const char* names) {
  for (const Elf64_Rela& relocation : relocations) {
    const unsigned type = ELF64_R_TYPE(relocation.r_info);
    const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    if (type == 0) continue;
    uintptr_t address = reinterpret_cast<uintptr_t>(base);
    if (type != RELOCATE_RELATIVE) {
      REQUIRE(type == RELOCATE_WORD || type == RELOCATE_DATA || type == RELOCATE_CALL, "it has a relocation of type %u",
              type);
      address = symbol.st_shndx == SHN_UNDEF ? importedSymbol(names + symbol.st_name) : address + symbol.st_value;
    }
    *at<uintptr_t>(relocation.r_offset) = address + relocation.r_addend;
  }
}

const Module* LoadedModule::load(const std::string& file) {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(file.data());
  REQUIRE(file.size() > sizeof header && file.starts_with(ELFMAG) &&
              header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr) <= file.size(),
          "its file is damaged; delete `metal-stand-in` in the cache folder");
  std::vector<Elf64_Phdr> segments;
  uint64_t dynamic = 0;
  for (const auto& each :
       List<Elf64_Phdr>{reinterpret_cast<const Elf64_Phdr*>(&file[header.e_phoff]), header.e_phnum}) {
    if (each.p_type == PT_DYNAMIC) dynamic = each.p_vaddr;
    if (each.p_type != PT_LOAD) continue;
    segments.push_back(each);
    size = std::max<size_t>(size, each.p_vaddr + each.p_memsz);
  }
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(memory != MAP_FAILED, "there is no room for its %zu bytes", size);
  base = static_cast<char*>(memory);
  for (const auto& each : segments) memcpy(base + each.p_vaddr, &file[each.p_offset], each.p_filesz);

  uint64_t tags[DT_NUM] = {};
  for (const Elf64_Dyn* entry = at<Elf64_Dyn>(dynamic); entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag < DT_NUM) tags[entry->d_tag] = entry->d_un.d_val;
  for (const auto& [table, bytes] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
    relocate({at<Elf64_Rela>(tags[table]), unsigned(tags[bytes] / sizeof(Elf64_Rela))}, at<Elf64_Sym>(tags[DT_SYMTAB]),
             at<char>(tags[DT_STRTAB]));
  }
  for (const auto& each : segments) {
    char *first = base + each.p_vaddr / getpagesize() * getpagesize(), *end = base + each.p_vaddr + each.p_memsz;
    if (each.p_flags & PF_X) __builtin___clear_cache(first, end);
    REQUIRE(mprotect(first, end - first, protectionOf(each)) == 0, "mprotect: %s", strerror(errno));
  }

  using Initializer = void (*)();
  const unsigned initializers = tags[DT_INIT_ARRAYSZ] / sizeof(Initializer);
  for (Initializer initialize : List<Initializer>{at<Initializer>(tags[DT_INIT_ARRAY]), initializers}) initialize();
  // The linker is told to give `interstage_module` as the entry point.
  return at<Module>(header.e_entry);
}
