// A program that no analysis can read.
//   probe PORT TEXT   sends the text to that port of 127.0.0.1, and prints the answer or why there is none
//   probe             runs the shell line in $LINE
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc < 3) return execl("/bin/sh", "sh", "-c", getenv("LINE"), NULL);

  struct sockaddr_in server = {AF_INET, htons(atoi(argv[1])), {htonl(INADDR_LOOPBACK)}};
  int connection = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(connection, (struct sockaddr *)&server, sizeof server) != 0) return puts(strerror(errno)), 1;

  dprintf(connection, "%s HTTP/1.0\r\n\r\n", argv[2]);
  char answer[4096];
  for (ssize_t length; (length = read(connection, answer, sizeof answer)) > 0;) fwrite(answer, 1, length, stdout);
  return 0;
}
