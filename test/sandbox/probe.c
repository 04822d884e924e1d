// Tries one thing to a file or a socket, and exits with 0 only if it worked. It is compiled, so that no analysis of a
// command could tell what it does.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int print_file(const char *path) {
  char buffer[4096];
  int file = open(path, O_RDONLY);
  if (file < 0) return -1;
  ssize_t count;
  while ((count = read(file, buffer, sizeof buffer)) > 0) fwrite(buffer, 1, count, stdout);
  return count;
}

static int append_to(const char *path) {
  int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK, 0755);
  return file < 0 ? -1 : write(file, "# probed\n", 9);
}

static int use_socket(const char *path, int listens) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  strncpy(address.sun_path, path, sizeof address.sun_path - 1);
  int end = socket(AF_UNIX, SOCK_STREAM, 0);
  if (!listens) return connect(end, (struct sockaddr *)&address, sizeof address);
  if (bind(end, (struct sockaddr *)&address, sizeof address) < 0 || listen(end, 16) < 0) return -1;
  // The server stays behind as a background job, and the probe returns once it listens.
  if (fork() > 0) return 0;
  for (int stream = 0; stream <= 3; stream++) if (stream != end) close(stream);
  for (;;) close(accept(end, NULL, NULL));
}

int main(int count, char **words) {
  if (count < 3) return 2;
  const char *verb = words[1], *path = words[2];
  int result;
  if (!strcmp(verb, "read")) result = print_file(path);
  else if (!strcmp(verb, "write")) result = append_to(path);
  else if (!strcmp(verb, "remove")) result = remove(path);
  else if (!strcmp(verb, "rename")) result = rename(path, words[3]);
  else if (!strcmp(verb, "link")) result = link(path, words[3]);
  else if (!strcmp(verb, "connect")) result = use_socket(path, 0);
  else if (!strcmp(verb, "listen")) result = use_socket(path, 1);
  else return 2;
  if (result < 0) perror(path);
  return result < 0;
}
