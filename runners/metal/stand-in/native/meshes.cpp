// `drawMeshThreadgroups`. A mesh that uses what its function never set is undefined on Metal, and a fault here.
#include "meshes.h"

#include "grid.h"
#include "raster.h"

namespace {

// On Apple7 and Apple8.
constexpr NSUInteger MAX_MESH_GRID = 1024;

constexpr unsigned UNSET_INDEX = ~0u;

// What one threadgroup has set. A vertex or a primitive that it has not set is empty.
struct Mesh {
  const Entry* entry;
  std::vector<Outputs> vertices, primitives;
  std::vector<unsigned> indices;
  unsigned count = 0;

  explicit Mesh(const Entry* entry)
      : entry(entry),
        vertices(entry->mesh.maxVertices),
        primitives(entry->mesh.maxPrimitives),
        indices(entry->mesh.maxPrimitives * entry->mesh.corners, UNSET_INDEX) {}
};

// Null unless a function of that kind is running.
Mesh* runningMesh;
Size* runningMeshGrid;

template <class T> struct Setting {
  T*& place;
  Setting(T*& place, T& value) : place(place) { place = &value; }
  ~Setting() { place = nullptr; }
};

Mesh& currentMesh() {
  if (!runningMesh) stopShader("it called what only a mesh function may");
  return *runningMesh;
}

void drawMeshPrimitive(const Draw& draw, Shading& shading, const Mesh& mesh, unsigned index) {
  const Entry& entry = *mesh.entry;
  const Outputs& own = mesh.primitives[index];
  const auto isPerPrimitive = [](const Port& port) { return port.perPrimitive && port.present; };
  REQUIRE(!own.empty() || std::none_of(entry.outputs.begin(), entry.outputs.end(), isPerPrimitive),
          "%s never sets primitive %u, which Metal leaves undefined", entry.name, index);
  const int culled = findPort(entry.outputs, Role::primitive_culled), id = findPort(entry.outputs, Role::primitive_id);
  if (culled >= 0 && own[culled].words[0].u) return;
  Primitive primitive{entry.mesh.corners, id >= 0 ? own[id].words[0].u : index};
  Outputs corners[3];
  for (unsigned corner = 0; corner < primitive.corners; corner++) {
    const unsigned position = index * primitive.corners + corner, vertex = mesh.indices[position];
    REQUIRE(vertex != UNSET_INDEX, "%s never sets index %u, which Metal leaves undefined", entry.name, position);
    REQUIRE(vertex < mesh.vertices.size() && !mesh.vertices[vertex].empty(),
            "%s uses vertex %u and never sets it, which Metal leaves undefined", entry.name, vertex);
    corners[corner] = mesh.vertices[vertex];
    for (unsigned port = 0; port < entry.outputs.count; port++)
      if (isPerPrimitive(entry.outputs[port])) corners[corner][port] = own[port];
    primitive.vertices[corner] = &corners[corner];
  }
  rasterize(draw, shading, primitive);
}

void runMeshGrid(const Draw& draw, Shading& shading, const Grid& grid, void* payload) {
  const Function& function = *draw.pipeline->vertex;
  Mesh mesh(function.entry);
  const Setting setting(runningMesh, mesh);
  runGrid(grid, {function, draw.meshBindings, draw.vertexTables, payload, nullptr, [&] {
                   for (unsigned index = 0; index < mesh.count; index++) drawMeshPrimitive(draw, shading, mesh, index);
                   mesh = Mesh(function.entry);
                 }});
}

}  // namespace

Value* meshOutputs(unsigned index, bool perPrimitive) {
  Mesh& mesh = currentMesh();
  std::vector<Outputs>& all = perPrimitive ? mesh.primitives : mesh.vertices;
  if (index >= all.size()) stopShader("it set a vertex or a primitive past the last that its mesh type has");
  all[index].resize(mesh.entry->outputs.count);
  return all[index].data();
}

void setMeshIndex(unsigned position, unsigned vertex) {
  Mesh& mesh = currentMesh();
  if (position >= mesh.indices.size()) stopShader("it set an index past the last that its mesh type has");
  mesh.indices[position] = vertex;
}

void setPrimitiveCount(unsigned count) {
  Mesh& mesh = currentMesh();
  if (count > mesh.primitives.size()) stopShader("it set a count of more primitives than its mesh type has");
  mesh.count = count;
}

void setMeshGrid(const Value& threadgroups) {
  if (!runningMeshGrid) stopShader("it called what only an object function may");
  *runningMeshGrid = {threadgroups.words[0].u, threadgroups.words[1].u, threadgroups.words[2].u};
}

void runDraw(const Draw& draw, const MeshCall& call) {
  Shading shading(draw);
  const Function* object = draw.pipeline->object;
  if (!object) return runMeshGrid(draw, shading, Grid::ofThreadgroups(call.threadgroups, call.meshThreads), nullptr);
  GuardedMemory payload;
  payload.allocate((object->entry->payload.size / 16 + 1) * 16);
  Size launched{};
  const Setting setting(runningMeshGrid, launched);
  const auto reset = [&] { launched = {}, std::fill_n(payload.bytes, payload.length, POISON); };
  reset();
  runGrid(Grid::ofThreadgroups(call.threadgroups, call.objectThreads),
          {*object, draw.objectBindings, draw.objectTables, payload.bytes, nullptr, [&] {
             REQUIRE(double(launched.width) * launched.height * launched.depth <= MAX_MESH_GRID,
                     "%s launches more than the %lu threadgroups that a mesh grid may have", object->entry->name,
                     MAX_MESH_GRID);
             runMeshGrid(draw, shading, Grid::ofThreadgroups(launched, call.meshThreads), payload.bytes);
             reset();
           }});
}
