#include <moments/moments.hpp>

#include <cmath>
#include <cstdio>
#include <thread>

int main() {
  moments::Summary even, odd;
  const auto add_from = [](moments::Summary *summary, int first) {
    for (int value = first; value < 1000; value += 2) summary->add(1e9 + value);
  };
  std::thread other(add_from, &odd, 1);
  add_from(&even, 0);
  other.join();
  even.merge(odd);

  std::printf("mean %.1f, variance %.2f\n", even.mean(), even.variance());
  return std::abs(even.mean() - (1e9 + 499.5)) < 1e-3 && std::abs(even.variance() - 83333.25) < 1e-2 ? 0 : 1;
}
