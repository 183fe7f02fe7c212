#include "grid.h"

#include "threads.h"

namespace {

Value valueOf(Size size) { return uints(size.width, size.height, size.depth); }

Size positionIn(Size size, NSUInteger index) {
  return {index % size.width, index / size.width % size.height, index / size.width / size.height};
}

template <class Combine, class... Sizes> Size eachAxis(Combine combine, Sizes... sizes) {
  return {combine(sizes.width...), combine(sizes.height...), combine(sizes.depth...)};
}

Size threadgroupsOf(const Grid& grid) {
  return eachAxis([](auto all, auto each) { return (all + each - 1) / each; }, grid.threads, grid.threadgroup);
}

// `size` is that of this threadgroup, and `index` counts its threads.
Value gridInput(const Grid& grid, const GridWork& work, const Port& port, Size group, Size size, unsigned index) {
  if (!port.present) return {};
  const Size local = positionIn(size, index);
  const Size global =
      eachAxis([](auto at, auto each, auto own) { return at * each + own; }, group, grid.threadgroup, local);
  switch (port.role) {
    case Role::thread_position_in_grid: return valueOf(global);
    case Role::thread_position_in_threadgroup: return valueOf(local);
    case Role::thread_index_in_threadgroup: return uints(index);
    case Role::threadgroup_position_in_grid: return valueOf(group);
    case Role::threads_per_grid: return valueOf(grid.threads);
    case Role::threads_per_threadgroup: return valueOf(size);
    case Role::dispatch_threads_per_threadgroup: return valueOf(grid.threadgroup);
    case Role::threadgroups_per_grid: return valueOf(threadgroupsOf(grid));
    default:
      REQUIRE(work.otherInput, "%s is an input of kernels alone", port.name);
      return work.otherInput(port, global);
  }
}

}  // namespace

void Grid::check() const {
  REQUIRE(volumeOf(threadgroup) > 0 && volumeOf(threadgroup) <= MAX_THREADGROUP_THREADS,
          "a threadgroup cannot have %lu threads", volumeOf(threadgroup));
  REQUIRE(volumeOf(threads) > 0, "the grid is empty");
}

void runGrid(const Grid& grid, GridWork work) {
  const Module& module = *work.function.module;
  const Entry& entry = *work.function.entry;
  GuardedMemory shared[MAX_BUFFERS];
  for (unsigned index = 0; index < MAX_BUFFERS; index++) {
    if (const NSUInteger length = work.bindings.threadgroupLengths[index]) shared[index].allocate(length);
    work.tables.threadgroups[index] = shared[index].bytes;
  }
  std::vector<Value> inputs;
  const std::function body = [&](Thread& thread) {
    entry.run({&work.tables, inputs.data() + thread.index * entry.inputs.count, nullptr, work.payload});
  };
  const Size groups = threadgroupsOf(grid);
  for (NSUInteger index = 0; index < volumeOf(groups); index++) {
    const Size group = positionIn(groups, index);
    const Size size = eachAxis([](auto all, auto each, auto at) { return std::min(each, all - at * each); },
                               grid.threads, grid.threadgroup, group);
    inputs.clear();
    for (unsigned thread = 0; thread < volumeOf(size); thread++)
      for (const Port& port : entry.inputs) inputs.push_back(gridInput(grid, work, port, group, size, thread));
    std::fill(module.sharedBegin, module.sharedEnd, POISON);
    for (const GuardedMemory& memory : shared) std::fill_n(memory.bytes, memory.length, POISON);
    runThreads(entry.name, volumeOf(size), Grouping::Threadgroup, body);
    work.afterThreadgroup();
  }
}

void checkStaticMemory(const Function& function) {
  const size_t size = function.module->sharedEnd - function.module->sharedBegin;
  // The module's variables are its one function's only where it has no other.
  REQUIRE(function.module->entries.count > 1 || size <= MAX_THREADGROUP_MEMORY,
          "Threadgroup memory size (%zu) exceeds the maximum threadgroup memory allowed (%lu)", size,
          MAX_THREADGROUP_MEMORY);
}
