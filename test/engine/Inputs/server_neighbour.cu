// Does what a program may do around a compile server that it knows nothing of. Each launch needs a compilation.
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <thread>
#include <vector>

template <int N>
__global__ void store(int* out) {
  out[N] = N + 1;
}

__managed__ int cells[8];

template <int N>
bool works() {
  store<N><<<1, 1>>>(cells);
  return cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess && cells[N] == N + 1;
}

int main() {
  setvbuf(stdout, nullptr, _IONBF, 0);
  setpgid(0, 0);
  int ends[2];
  if (pipe(ends) != 0) return 1;
  printf("first launch: %d\n", works<0>());
  printf("no child: %d\n", wait(nullptr) < 0 && errno == ECHILD);
  close(ends[1]);
  pollfd reading{ends[0], POLLIN, 0};
  printf("a pipe ends: %d\n", poll(&reading, 1, 10000) == 1);

  struct sigaction ignoring = {};
  ignoring.sa_handler = [](int) {};
  for (int number : {SIGINT, SIGALRM}) sigaction(number, &ignoring, nullptr);
  kill(0, SIGINT);
  itimerval often{{0, 500}, {0, 500}}, never{};
  setitimer(ITIMER_REAL, &often, nullptr);
  bool under_signals = works<1>();
  setitimer(ITIMER_REAL, &never, nullptr);
  printf("under signals: %d\n", under_signals);

  if (pid_t child = fork())
    printf("only its own child: %d\n", wait(nullptr) == child && works<2>());
  else
    exit(0);

  bool results[3];
  std::thread threads[] = {std::thread([&] { results[0] = works<3>(); }), std::thread([&] { results[1] = works<4>(); }),
                           std::thread([&] { results[2] = works<5>(); })};
  for (std::thread& thread : threads) thread.join();
  printf("from several threads: %d\n", results[0] && results[1] && results[2]);

  // Each socket's number comes to mean a file of the program's.
  int file = open("own-file", O_WRONLY | O_CREAT | O_TRUNC, 0666);
  std::vector<int> reused;
  struct stat about;
  for (int number = 3; number < 64; ++number)
    if (fstat(number, &about) == 0 && S_ISSOCK(about.st_mode)) reused.push_back(dup2(file, number));
  bool is_untouched = works<6>() && !reused.empty();
  for (int number : reused) is_untouched &= fstat(number, &about) == 0 && S_ISREG(about.st_mode) && about.st_size == 0;
  printf("reused descriptors: %d\n", is_untouched);
}
