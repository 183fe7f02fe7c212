// A strict Objective-C runtime. A misuse that would crash or abort on a Mac is recorded here, and the message gives
// nil.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "../include/abi.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

using namespace __msl;
using NSUInteger = uint64_t;
using Selector = const char*;
using Implementation = void (*)();

struct Size {
  NSUInteger width, height, depth;
};
struct Origin {
  NSUInteger x, y, z;
};
struct Region {
  Origin origin;
  Size size;
};
struct Range {
  NSUInteger location, length;
};

// What Metal's validation would assert on, or what goes wrong while the device works.
struct Fault {
  std::string message;
};

[[noreturn]] __attribute__((format(printf, 1, 2))) void fail(const char* format, ...);
#define REQUIRE(condition, ...) ((condition) ? void() : fail(__VA_ARGS__))

struct Class {
  const char* name;
  const char* parent;
  // Class methods have `+` before their selector.
  std::unordered_map<std::string, Implementation> methods;
};

struct Object {
  const Class* isa = nullptr;
  int references = 1;
  // Lives as long as the process, so it is no leak.
  bool permanent = false;

  virtual ~Object() = default;
  // Lets go of what it holds. Its own memory stays until the job ends, so that a late message can be named.
  void release();
};

void track(Object* object, const Class* isa);
void addToPool(Object* object);
// Throws unless it is a live object.
void checkAlive(const Object* object);
void recordMisuse(const std::string& message);
std::string describeMessage(const void* receiver, Selector selector);
Class& defineClass(const char* name, const char* parent);

template <class T> inline const Class* classOf = nullptr;

// The caller owns the result.
template <class T> T* make() {
  T* object = new T;
  track(object, classOf<T>);
  return object;
}

template <class T> T* autoreleased(T* object) {
  addToPool(object);
  return object;
}

template <class T> class Ref {
  T* object = nullptr;

 public:
  Ref() = default;
  Ref(T* shared) : object(shared) {
    if (object) object->references++;
  }
  Ref(const Ref& other) : Ref(other.object) {}
  ~Ref() {
    if (object) object->release();
  }
  Ref& operator=(Ref other) {
    std::swap(object, other.object);
    return *this;
  }
  T* operator->() const { return object; }
  operator T*() const { return object; }

  static Ref fresh() {
    Ref owner;
    owner.object = make<T>();
    return owner;
  }

  // The result of a `new` method. Until this is called, a fault releases the object.
  T* handOver() const {
    object->references++;
    return object;
  }
};

template <class T> void checkArgument(const T& value) {
  using Pointee = std::remove_pointer_t<T>;
  if constexpr (std::is_pointer_v<T> && std::is_base_of_v<Object, Pointee>) {
    REQUIRE(value, "an argument is nil");
    checkAlive(value);
    // A parameter that is any object is for the method to check.
    if constexpr (!std::is_same_v<Pointee, Object>)
      REQUIRE(value->isa == classOf<Pointee>, "an argument is a %s, not a %s", value->isa->name,
              classOf<Pointee>->name);
  }
}

// Gives a lambda the C signature of a method, so that its arguments arrive as they would on a Mac.
template <class Lambda, class = decltype(&Lambda::operator())> struct Method;
template <class Lambda, class Result, class Self, class... Parameters>
struct Method<Lambda, Result (Lambda::*)(Self&, Parameters...) const> {
  static Result call(Self* self, Selector selector, Parameters... values) {
    try {
      (checkArgument(values), ...);
      return Lambda()(*self, values...);
    } catch (const Fault& fault) {
      recordMisuse(describeMessage(self, selector) + ": " + fault.message);
      return Result();
    }
  }
};

template <class T> struct Passed {
  using Type = T;
};
template <class T> struct Passed<Ref<T>> {
  using Type = T*;
};

// Registers a class as the library loads.
template <class T> class Define {
  Class& definition;

 public:
  explicit Define(const char* name, const char* parent = "NSObject") : definition(defineClass(name, parent)) {
    classOf<T> = &definition;
  }

  template <class Lambda> Define& on(const char* selector, Lambda) {
    definition.methods[selector] = reinterpret_cast<Implementation>(&Method<Lambda>::call);
    return *this;
  }

  Define& creatable() {
    return on("+new", [](Class&) { return make<T>(); });
  }

  template <auto Member> Define& setter(const char* selector) {
    using Value = typename Passed<std::remove_reference_t<decltype(std::declval<T&>().*Member)>>::Type;
    return on(selector, [](T& self, Value value) { self.*Member = value; });
  }

  // The receiver keeps what it returns.
  template <auto Member> Define& getter(const char* selector) {
    using Value = typename Passed<std::remove_reference_t<decltype(std::declval<T&>().*Member)>>::Type;
    return on(selector, [](T& self) -> Value { return self.*Member; });
  }
};

// A descriptor's array of attachments, attributes or layouts. The element is a `State` that is also an object.
template <class Element, unsigned N> struct DescriptorArray : Object {
  Ref<Element> elements[N];

  template <class State> void copyTo(State (&states)[N]) const {
    for (unsigned index = 0; index < N; index++)
      if (elements[index]) states[index] = *elements[index];
  }

  static Define<DescriptorArray> define(const char* name) {
    return Define<DescriptorArray>(name).on(
        "objectAtIndexedSubscript:", [](DescriptorArray& self, NSUInteger index) -> Element* {
          REQUIRE(index < N, "index %lu is past the last, %u", index, N - 1);
          if (!self.elements[index]) self.elements[index] = Ref<Element>::fresh();
          return self.elements[index];
        });
  }
};
