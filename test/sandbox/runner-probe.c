// Tries the system calls that the runner's namespaces and seccomp filter must refuse, and prints how each went.
// With a process id, it tries to get at that process instead.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static void say(const char *name, long result) { printf("%s %s\n", name, result < 0 ? strerrorname_np(errno) : "ok"); }

static void try_process(int pid) {
  const char *entries[] = {"environ", "root", "cwd", "mem", "fd/1", "ns/mnt"};
  for (int i = 0; i < 6; i++) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, entries[i]);
    say(entries[i], open(path, O_RDONLY | O_NONBLOCK));
  }
  say("ptrace", ptrace(PTRACE_SEIZE, pid, 0, 0));
}

static void try_kernel(void) {
  long child = syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0);
  if (child == 0) _exit(0);
  say("clone", child);
  say("clone3", syscall(SYS_clone3, 0, 0));
  say("unshare", unshare(CLONE_NEWUSER));
  say("mount", mount("none", "/tmp", "tmpfs", 0, 0));
  say("keyctl", syscall(SYS_keyctl, 0, -1, 0));
  say("io_uring", syscall(SYS_io_uring_setup, 0, 0));
  say("vsock", socket(AF_VSOCK, SOCK_STREAM, 0));
  say("unix", socket(AF_UNIX, SOCK_STREAM, 0));
#ifdef __x86_64__
  // A 64-bit program can make the 32-bit calls too, which have other numbers. 310 is unshare.
  int result;
  __asm__ volatile("int $0x80" : "=a"(result) : "a"(310), "b"(CLONE_NEWUSER) : "memory", "r8", "r9", "r10", "r11");
  errno = -result;
  say("unshare32", result);
#endif
}

int main(int count, char **words) {
  if (count > 1) try_process(atoi(words[1]));
  else try_kernel();
}
