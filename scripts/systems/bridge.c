// A Windows program that runs the Linux program PROGRAM, for Wine. It stands in for a compiler's Windows build.
// A Linux process cannot write to Wine's pipes, so the output goes through files.
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static char *unixPath(const wchar_t *path) {
  char *(*convert)(const wchar_t *) = (void *)GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
  return convert(path);
}

static char *unixArgument(const wchar_t *argument) {
  if (argument[0] && argument[1] == L':') return unixPath(argument);
  int size = WideCharToMultiByte(CP_UTF8, 0, argument, -1, NULL, 0, NULL, NULL);
  char *text = malloc(size);
  WideCharToMultiByte(CP_UTF8, 0, argument, -1, text, size, NULL, NULL);
  return text;
}

static void pour(const wchar_t *path, FILE *stream) {
  char bytes[4096];
  FILE *file = _wfopen(path, L"rb");
  _setmode(_fileno(stream), _O_BINARY);
  for (size_t count; (count = fread(bytes, 1, sizeof bytes, file));) fwrite(bytes, 1, count, stream);
  fclose(file);
  DeleteFileW(path);
}

int wmain(int count, wchar_t **arguments) {
  int (*spawn)(char **, int) = (void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
  wchar_t folder[MAX_PATH], output[MAX_PATH], errors[MAX_PATH];
  GetTempPathW(MAX_PATH, folder);
  GetTempFileNameW(folder, L"out", 0, output);
  GetTempFileNameW(folder, L"err", 0, errors);
  char *start[] = {
      "/bin/sh", "-c", "cd \"$1\" && o=$2 e=$3 && shift 3 && exec \"$@\" >\"$o\" 2>\"$e\" </dev/null", "sh",
      unixPath(L"."), unixPath(output), unixPath(errors), PROGRAM,
  };
  int length = sizeof start / sizeof *start;
  char **command = memcpy(calloc(length + count, sizeof *command), start, sizeof start);
  for (int index = 1; index < count; index++) command[length++] = unixArgument(arguments[index]);
  int status = spawn(command, TRUE);
  pour(output, stdout);
  pour(errors, stderr);
  return status;
}
