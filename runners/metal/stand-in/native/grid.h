// The threads of a kernel, an object function or a mesh function. Threadgroups run one after another, so one copy of
// threadgroup memory serves them all.
#pragma once
#include "arguments.h"

constexpr NSUInteger MAX_THREADGROUP_MEMORY = 32768, MAX_THREADGROUP_THREADS = 1024;

inline NSUInteger volumeOf(Size size) { return size.width * size.height * size.depth; }

struct Grid {
  // Where `threads` is no multiple of `threadgroup`, the last threadgroups are smaller.
  Size threads, threadgroup;

  static Grid ofThreadgroups(Size count, Size size) {
    return {{count.width * size.width, count.height * size.height, count.depth * size.depth}, size};
  }
  // What validation asks.
  void check() const;
};

struct GridWork {
  const Function& function;
  const Bindings& bindings;
  Tables tables;
  void* payload = nullptr;
  // An input that the grid alone does not decide, for the thread at that position in it.
  std::function<Value(const Port&, Size)> otherInput = nullptr;
  std::function<void()> afterThreadgroup = [] {};
};

void runGrid(const Grid& grid, GridWork work);

// Throws if its `threadgroup` variables are too large.
void checkStaticMemory(const Function& function);
