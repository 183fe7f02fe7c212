#include "threads.h"

#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>

#include "resources.h"

namespace {

constexpr size_t STACK_BYTES = 1 << 20;

struct Fiber : Thread {
  enum { Fresh, Ready, AtBarrier, AtDerivative, Done } state;
  // `start` lies in a frame that never returns, so a fiber can begin anew wherever it was left.
  jmp_buf start, resumption;
  GuardedMemory stack;
  const void* site;
  Value offered, differences[2];
};

std::vector<Fiber*> fibers;
Fiber* running;
jmp_buf scheduler;
const std::function<void(Thread&)>* threadBody;
Grouping threadGrouping;
const char* stopReason;

void fiberMain() {
  if (_setjmp(running->start)) (*threadBody)(*running);
  endThread();
}

// `makecontext` gives a fiber its stack. Switching is left to `_longjmp`, which makes no system call.
__attribute__((noinline)) void addFiber() {
  Fiber* fiber = new Fiber;
  fiber->stack.allocate(STACK_BYTES);
  fiber->index = fibers.size();
  fibers.push_back(fiber);
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {fiber->stack.bytes, 0, STACK_BYTES};
  context.uc_link = nullptr;
  makecontext(&context, fiberMain, 0);
  running = fiber;
  if (!_setjmp(scheduler)) setcontext(&context);
  running = nullptr;
}

__attribute__((noinline)) void resume(Fiber& fiber) {
  running = &fiber;
  if (!_setjmp(scheduler)) _longjmp(fiber.state == Fiber::Fresh ? fiber.start : fiber.resumption, 1);
  running = nullptr;
}

__attribute__((noinline)) void suspend(decltype(Fiber::state) state) {
  running->state = state;
  if (!_setjmp(running->resumption)) _longjmp(scheduler, 1);
}

// Serves the earliest call in the code, so that threads which took a branch catch up with those that did not.
void exchangeInQuad() {
  const void* earliest = nullptr;
  for (unsigned lane = 0; lane < 4; lane++) {
    const Fiber& fiber = *fibers[lane];
    if (fiber.state == Fiber::AtDerivative && (!earliest || fiber.site < earliest)) earliest = fiber.site;
  }
  bool present[4];
  for (unsigned lane = 0; lane < 4; lane++)
    present[lane] = fibers[lane]->state == Fiber::AtDerivative && fibers[lane]->site == earliest;
  for (unsigned lane = 0; lane < 4; lane++) {
    if (!present[lane]) continue;
    for (unsigned axis : {0, 1}) {
      const unsigned low = lane & ~(1 << axis), high = lane | 1 << axis;
      for (int index = 0; index < 4; index++) {
        const float change = fibers[high]->offered.words[index].f - fibers[low]->offered.words[index].f;
        fibers[lane]->differences[axis].words[index].f = present[low] && present[high] ? change : 0;
      }
    }
    fibers[lane]->state = Fiber::Ready;
  }
}

constexpr int TRAPPED[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
struct sigaction formerActions[std::size(TRAPPED)];
stack_t formerStack;

// Metal gives an integer division by zero some value, and so does arm64. x64 traps, so the instruction is stepped over.
void skipDivision([[maybe_unused]] ucontext_t& context) {
#if defined(__x86_64__)
  greg_t* registers = context.uc_mcontext.gregs;
  const uint8_t* code = reinterpret_cast<const uint8_t*>(registers[REG_RIP]);
  // Any prefixes, the opcode F6 or F7, a ModR/M byte, and then a SIB byte and a displacement where that calls for them.
  while (*code++ >> 1 != 0xF6 >> 1) continue;
  const int mode = *code >> 6, operand = *code & 7;
  const bool indexed = mode != 3 && operand == 4;
  const int base = indexed ? code[1] & 7 : operand;
  code += 1 + indexed + (mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
  registers[REG_RIP] = reinterpret_cast<greg_t>(code);
  memset(&registers[REG_RAX], POISON, sizeof(greg_t));
  memset(&registers[REG_RDX], POISON, sizeof(greg_t));
#endif
}

void onSignal(int number, siginfo_t*, void* context) {
  // Not a shader's fault: let it happen again, untrapped.
  if (!running) return void(signal(number, SIG_DFL));
  if (number == SIGFPE) return skipDivision(*static_cast<ucontext_t*>(context));
  if (number == SIGILL || number == SIGTRAP) stopShader("it reached code whose behaviour is undefined");
  stopShader("page fault: it reached outside its buffers or overflowed its stack");
}

}  // namespace

FaultTrap::FaultTrap() {
  static char signalStack[1 << 17];
  const stack_t stack{signalStack, 0, sizeof signalStack};
  sigaltstack(&stack, &formerStack);
  struct sigaction action{};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (size_t index = 0; index < std::size(TRAPPED); index++) sigaction(TRAPPED[index], &action, &formerActions[index]);
}

FaultTrap::~FaultTrap() {
  for (size_t index = 0; index < std::size(TRAPPED); index++) sigaction(TRAPPED[index], &formerActions[index], nullptr);
  sigaltstack(&formerStack, nullptr);
}

void runThreads(const char* function, unsigned count, Grouping grouping, const std::function<void(Thread&)>& body) {
  while (fibers.size() < count) addFiber();
  threadBody = &body, threadGrouping = grouping, stopReason = nullptr;
  for (unsigned index = 0; index < count; index++) fibers[index]->state = Fiber::Fresh, fibers[index]->helper = false;
  for (bool waiting = true; waiting;) {
    waiting = false;
    for (unsigned index = 0; index < count; index++) {
      Fiber& fiber = *fibers[index];
      // Every other thread has had its turn since this one reached its barrier.
      if (fiber.state != Fiber::Done && fiber.state != Fiber::AtDerivative) resume(fiber);
      REQUIRE(!stopReason, "%s was stopped: %s", function, stopReason);
      waiting |= fiber.state != Fiber::Done;
    }
    if (waiting && grouping == Grouping::Quad) exchangeInQuad();
  }
}

Thread& currentThread() { return *running; }
bool inQuad() { return threadGrouping == Grouping::Quad; }

void endThread() {
  running->state = Fiber::Done;
  _longjmp(scheduler, 1);
}

void stopShader(const char* reason) {
  stopReason = reason;
  endThread();
}

void waitAtBarrier() {
  if (threadGrouping != Grouping::Threadgroup)
    stopShader("only a kernel, an object function or a mesh function may wait at a barrier");
  suspend(Fiber::AtBarrier);
}

void differences(const Value& value, const void* site, Value result[2]) {
  if (!inQuad()) stopShader("only a fragment function may take derivatives");
  running->offered = value, running->site = site;
  suspend(Fiber::AtDerivative);
  std::copy_n(running->differences, 2, result);
}
