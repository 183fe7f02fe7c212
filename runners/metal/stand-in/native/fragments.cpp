#include "fragments.h"

#include "merge.h"

namespace {

Shading* runningShading;

double weighted(const Primitive& primitive, const double (&weights)[3], int port, int component) {
  double sum = 0;
  for (unsigned corner = 0; corner < primitive.corners; corner++)
    sum += weights[corner] * (*primitive.vertices[corner])[port].words[component].f;
  return sum;
}

}  // namespace

Shading::Shading(const Draw& draw)
    : draw(draw),
      entry(draw.pipeline->fragment ? draw.pipeline->fragment->entry : nullptr),
      helperTables(draw.fragmentTables),
      samples(draw.pass.samples) {
  const List<Port> sent = draw.pipeline->vertex->entry->outputs;
  for (const Port& port : sent)
    if (port.role == Role::clip_distance && port.present) clipDistances.push_back(&port - sent.begin());
  const List<Port> outputs = entry ? entry->outputs : List<Port>{};
  depthPort = findPort(outputs, Role::depth), stencilPort = findPort(outputs, Role::stencil),
  maskPort = findPort(outputs, Role::sample_mask);
  for (unsigned index = 0; index < MAX_COLORS; index++)
    for (unsigned source : {0, 1}) colorPorts[index][source] = findPort(outputs, Role::color, index, source);
  if (!entry) return;

  for (const Port& port : entry->inputs)
    perSample |= port.present && (port.role == Role::sample_id || port.sampling == Sampling::sample);
  for (Fragment& fragment : quad) fragment.inputs.resize(entry->inputs.count), fragment.outputs.resize(outputs.count);
  for (const Argument& argument : entry->arguments)
    if (entry->derivatives && argument.active && argument.demand.table == Table::buffer) bindForHelpers(argument);
}

uint8_t* Shading::copyForHelpers(const Buffer& buffer, NSUInteger offset) {
  GuardedMemory& copy = helperBuffers.emplace_back();
  copy.allocate(buffer.length - offset);
  return static_cast<uint8_t*>(memcpy(copy.bytes, buffer.bytes + offset, copy.length));
}

void Shading::bindForHelpers(const Argument& argument) {
  if (!argument.demand.writes && !argument.members.count) return;
  const auto& [buffer, offset] = draw.fragmentBindings.buffers[argument.index];
  uint8_t* copy = copyForHelpers(*buffer, offset);
  helperTables.buffers[argument.index] = copy;
  writesBuffers |= argument.demand.writes;
  for (const Member& member : argument.members) {
    if (!member.active || member.demand.table != Table::buffer || !member.demand.writes) continue;
    for (unsigned element = 0; element < member.demand.count; element++) {
      const NSUInteger at = offsetIn(copy, member, element);
      const Encoded& encoded = buffer->encoded.at(offset + at);
      const uint8_t* target = copyForHelpers(*static_cast<const Buffer*>(&*encoded.object), encoded.offset);
      memcpy(copy + at, &target, sizeof target);
    }
    writesBuffers = true;
  }
}

Shading& Shading::current() {
  if (!runningShading) stopShader("it called what only a fragment function may");
  return *runningShading;
}

bool Shading::inside(Point at) const {
  const auto within = [](double value, double from, double length) {
    return value >= std::min(from, from + length) && value < std::max(from, from + length);
  };
  if (!triangle->covers(at) || !within(at.x, draw.viewport.x, draw.viewport.width) ||
      !within(at.y, draw.viewport.y, draw.viewport.height))
    return false;
  for (const int port : clipDistances)
    if (!(weighted(triangle->primitive, triangle->weightsAt(at).perspective, port, 0) >= 0)) return false;
  return true;
}

Point Shading::positionOf(const Fragment& fragment, Sampling sampling, const Value& at) const {
  Point within{0.5, 0.5};
  const bool partial = fragment.covered && fragment.covered != (1u << samples) - 1;
  if (sampling == Sampling::sample)
    within = samplePosition(samples, at.words[0].u);
  else if (sampling == Sampling::offset)
    within = {clampTo(at.words[0].f, 0, 1), clampTo(at.words[1].f, 0, 1)};
  else if (sampling == Sampling::centroid && partial)
    within = samplePosition(samples, __builtin_ctz(fragment.covered));
  return {fragment.x + within.x, fragment.y + within.y};
}

Value Shading::varying(unsigned input, const Weights& weights) const {
  const Port& port = entry->inputs[input];
  const int output = draw.pipeline->links[input];
  Value value = (*triangle->primitive.vertices[0])[output];
  const bool perPrimitive = draw.pipeline->vertex->entry->outputs[output].perPrimitive;
  if (perPrimitive || port.interpolation == Interpolation::flat || port.shape.kind != Kind::Float) return value;
  for (int component = 0; component < port.shape.width; component++) {
    value.words[component].f =
        weighted(triangle->primitive,
                 port.interpolation == Interpolation::linear ? weights.linear : weights.perspective, output, component);
  }
  return value;
}

Value Shading::interpolate(unsigned input, Sampling sampling, const Value& at) const {
  return varying(input, triangle->weightsAt(positionOf(*threads[currentThread().index], sampling, at)));
}

void Shading::gatherInputs(Fragment& fragment) const {
  const Primitive& primitive = triangle->primitive;
  const Sampling usual = perSample ? Sampling::sample : Sampling::center;
  const Point at = positionOf(fragment, usual, uints(sample));
  const Weights weights = triangle->weightsAt(at);
  for (unsigned input = 0; input < entry->inputs.count; input++) {
    const Port& port = entry->inputs[input];
    Value& value = fragment.inputs[input];
    if (!port.present) continue;
    switch (port.role) {
      case Role::varying:
        value = varying(input, port.sampling == usual
                                   ? weights
                                   : triangle->weightsAt(positionOf(fragment, port.sampling, uints(sample))));
        break;
      // Even where each sample is shaded, Metal's position is the pixel's centre.
      case Role::position: value = floats(fragment.x + 0.5, fragment.y + 0.5, weights.depth, weights.inverseW); break;
      case Role::front_facing: value = uints(primitive.front); break;
      case Role::point_coord:
        value = floats((at.x - primitive.center.x) / primitive.size + 0.5,
                       (at.y - primitive.center.y) / primitive.size + 0.5);
        break;
      case Role::point_size: value = floats(primitive.size); break;
      case Role::primitive_id: value = uints(primitive.id); break;
      case Role::sample_id: value = uints(sample); break;
      case Role::sample_mask: value = uints(fragment.covered); break;
      default: fail("%s is no input of a fragment function", port.name);
    }
  }
}

// A discarded thread goes on as a helper, for its neighbours' derivatives, unless it could then still store.
void Shading::discard() {
  Thread& thread = currentThread();
  threads[thread.index]->mask = 0;
  if (!inQuad() || (writesBuffers && !thread.helper)) endThread();
  thread.helper = true;
}

void Shading::invoke() {
  unsigned count = 0;
  for (Fragment& fragment : quad) {
    if (!fragment.mask && !entry->derivatives) continue;
    gatherInputs(fragment);
    threads[count++] = &fragment;
  }
  struct Running {
    explicit Running(Shading* shading) { runningShading = shading; }
    ~Running() { runningShading = nullptr; }
  } const running(this);
  runThreads(entry->name, count, entry->derivatives ? Grouping::Quad : Grouping::Alone, [this](Thread& thread) {
    Fragment& fragment = *threads[thread.index];
    thread.helper = !fragment.mask;
    entry->run({thread.helper ? &helperTables : &draw.fragmentTables, fragment.inputs.data(), fragment.outputs.data()});
  });
}

void Shading::test(Fragment& fragment) const {
  if (!draw.pass.depth.texture && !draw.pass.stencil.texture) return;
  const bool front = triangle->primitive.front, shaded = entry && !entry->earlyTests;
  const uint32_t reference = shaded && stencilPort >= 0 ? fragment.outputs[stencilPort].words[0].u
                             : front                    ? draw.frontReference
                                                        : draw.backReference;
  for (unsigned index = 0; index < samples; index++) {
    if (!(fragment.mask >> index & 1)) continue;
    const double depth = shaded && depthPort >= 0
                             ? fragment.outputs[depthPort].words[0].f
                             : triangle->weightsAt(positionOf(fragment, Sampling::sample, uints(index))).depth;
    if (!testDepthStencil(draw, {fragment.x, fragment.y, index}, front, depth, reference))
      fragment.mask &= ~(1u << index);
  }
}

void Shading::finish(Fragment& fragment) const {
  if (maskPort >= 0) fragment.mask &= fragment.outputs[maskPort].words[0].u;
  if (!entry || !entry->earlyTests) test(fragment);
  for (unsigned target = 0; target < MAX_COLORS; target++) {
    const auto [first, second] = colorPorts[target];
    if (first < 0 || !draw.pass.colors[target].texture) continue;
    for (unsigned index = 0; index < samples; index++) {
      if (fragment.mask >> index & 1)
        writeColor(draw, target, {fragment.x, fragment.y, index}, fragment.outputs[first],
                   fragment.outputs[second < 0 ? first : second]);
    }
  }
}

void Shading::shadeQuad(const Triangle& covering, unsigned x, unsigned y) {
  triangle = &covering;
  const Scissor& scissor = draw.scissor;
  for (unsigned lane = 0; lane < 4; lane++) {
    Fragment& fragment = quad[lane];
    fragment.x = x + lane % 2, fragment.y = y + lane / 2, fragment.covered = 0;
    if (fragment.x - scissor.x >= scissor.width || fragment.y - scissor.y >= scissor.height) continue;
    for (unsigned index = 0; index < samples; index++) {
      const Point within = samplePosition(samples, index);
      fragment.covered |= inside({fragment.x + within.x, fragment.y + within.y}) << index;
    }
  }
  for (sample = 0; sample < (perSample ? samples : 1); sample++) {
    bool any = false;
    for (Fragment& fragment : quad) {
      fragment.mask = fragment.covered & (perSample ? 1u << sample : ~0u);
      if (entry && entry->earlyTests) test(fragment);
      any |= fragment.mask != 0;
    }
    if (any && entry) invoke();
    for (Fragment& fragment : quad)
      if (fragment.mask) finish(fragment);
  }
}
