// Coverage, interpolation and the fragment function.
#pragma once
#include <deque>

#include "geometry.h"
#include "threads.h"

// One draw's fragment stage.
class Shading {
  struct Fragment {
    unsigned x, y;
    // The samples that the primitive covers, and of those the ones that this invocation writes.
    unsigned covered, mask;
    std::vector<Value> inputs, outputs;
  };

  const Draw& draw;
  // Null where the pipeline has no fragment function.
  const Entry* const entry;
  std::vector<int> clipDistances;
  int depthPort = -1, stencilPort = -1, maskPort = -1, colorPorts[MAX_COLORS][2];
  bool perSample = false, writesBuffers = false;
  // Native code cannot be kept from storing, so helper threads get copies of the buffers that they could write.
  Tables helperTables;
  std::deque<GuardedMemory> helperBuffers;

  const Triangle* triangle = nullptr;
  Fragment quad[4];
  // The fragment of each running thread.
  Fragment* threads[4];
  unsigned sample = 0;

  uint8_t* copyForHelpers(const Buffer& buffer, NSUInteger offset);
  void bindForHelpers(const Argument& argument);
  Point positionOf(const Fragment& fragment, Sampling sampling, const Value& at) const;
  bool inside(Point at) const;
  Value varying(unsigned input, const Weights& weights) const;
  void gatherInputs(Fragment& fragment) const;
  void invoke();
  void test(Fragment& fragment) const;
  void finish(Fragment& fragment) const;

 public:
  const unsigned samples;

  explicit Shading(const Draw& draw);
  // The quad whose top left pixel this is.
  void shadeQuad(const Triangle& triangle, unsigned x, unsigned y);

  // For a running fragment function.
  static Shading& current();
  Value interpolate(unsigned input, Sampling sampling, const Value& at) const;
  void discard();
};
