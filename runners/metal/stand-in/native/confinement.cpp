// Has the kernel confine this process before it is given a shader. C++ can forge a pointer, so a shader can do all that
// the process can: from here on that is to compute, to read standard input and to write standard output and error.
#include <dirent.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>

#include "objc.h"

namespace {

#if defined(__x86_64__)
constexpr uint32_t ARCHITECTURE = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr uint32_t ARCHITECTURE = AUDIT_ARCH_AARCH64;
#endif

// Whatever their arguments, these touch nothing outside the process.
constexpr uint32_t HARMLESS_CALLS[] = {
    SYS_futex,         SYS_mprotect,       SYS_munmap,          SYS_mremap,        SYS_brk,
    SYS_rt_sigaction,  SYS_rt_sigprocmask, SYS_rt_sigreturn,    SYS_sigaltstack,   SYS_restart_syscall,
    SYS_sched_yield,   SYS_nanosleep,      SYS_clock_nanosleep, SYS_clock_gettime, SYS_gettimeofday,
    SYS_getrusage,     SYS_getrandom,      SYS_getpid,          SYS_gettid,        SYS_epoll_pwait,
    SYS_pkey_mprotect, SYS_exit,           SYS_exit_group,
#ifdef SYS_epoll_wait
    SYS_epoll_wait,
#endif
};

// A seccomp program that fails every call with EPERM, except those that it is told to allow.
class SystemCallFilter {
 public:
  SystemCallFilter() {
    // Another architecture's calls have other numbers. Those of x32 have a high bit, and so match no rule.
    load(offsetof(seccomp_data, arch));
    code.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0));
    finish(SECCOMP_RET_KILL_PROCESS);
  }

  void allow(uint32_t call) {
    expectCall(call, 1);
    finish(SECCOMP_RET_ALLOW);
  }

  // `test` is BPF_JEQ or BPF_JSET. It sees the low half of the argument, which must be all that the kernel heeds.
  void allowIf(uint32_t call, unsigned argument, uint16_t test, uint32_t value) {
    expectCall(call, 3);
    load(offsetof(seccomp_data, args) + argument * sizeof(uint64_t));
    code.push_back(BPF_JUMP(BPF_JMP | test, value, 0, 1));
    finish(SECCOMP_RET_ALLOW);
  }

  // On every thread, since they share the shader's memory.
  bool install() {
    finish(SECCOMP_RET_ERRNO | EPERM);
    const sock_fprog program{static_cast<unsigned short>(code.size()), code.data()};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0;
  }

 private:
  std::vector<sock_filter> code;

  void load(uint32_t offset) { code.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)); }
  void finish(uint32_t action) { code.push_back(BPF_STMT(BPF_RET, action)); }
  void expectCall(uint32_t call, uint8_t skippedOtherwise) {
    load(offsetof(seccomp_data, nr));
    code.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, skippedOtherwise));
  }
};

// Node's threads wake each other through these. Any other descriptor may be a file that the process inherited.
std::vector<uint32_t> eventDescriptors() {
  DIR* folder = opendir("/proc/self/fd");
  REQUIRE(folder, "/proc/self/fd cannot be read: %s", strerror(errno));
  std::vector<uint32_t> found;
  while (const dirent* entry = readdir(folder)) {
    char target[32] = {};
    if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) < 0) continue;
    if (strcmp(target, "anon_inode:[eventfd]") == 0) found.push_back(atoi(entry->d_name));
  }
  closedir(folder);
  return found;
}

void confine() {
  // An endless shader must not outlive its runner.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  SystemCallFilter filter;
  for (uint32_t call : HARMLESS_CALLS) filter.allow(call);
  filter.allowIf(SYS_read, 0, BPF_JEQ, STDIN_FILENO);
  for (uint32_t output : {STDOUT_FILENO, STDERR_FILENO}) filter.allowIf(SYS_write, 0, BPF_JEQ, output);
  for (uint32_t event : eventDescriptors())
    for (uint32_t call : {SYS_read, SYS_write}) filter.allowIf(call, 0, BPF_JEQ, event);
  filter.allowIf(SYS_mmap, 3, BPF_JSET, MAP_ANONYMOUS);
  for (uint32_t advice : {MADV_DONTNEED, MADV_FREE, MADV_DONTFORK}) filter.allowIf(SYS_madvise, 2, BPF_JEQ, advice);
  for (uint32_t call : {SYS_kill, SYS_tgkill}) filter.allowIf(call, 0, BPF_JEQ, getpid());

  // A core dump is a file, and the kernel may start a program to take it.
  REQUIRE(prctl(PR_SET_DUMPABLE, 0) == 0, "core dumps cannot be turned off: %s", strerror(errno));
  REQUIRE(filter.install(), "the kernel refuses a seccomp filter: %s", strerror(errno));
  REQUIRE(syscall(SYS_getppid) == -1, "the kernel ignores a seccomp filter");
}

}  // namespace

// Null, or why the process is not confined.
EXPORT const char* standIn_confine() {
  static std::string reason;
  try {
    confine();
    return nullptr;
  } catch (const Fault& fault) {
    return (reason = fault.message).c_str();
  }
}
