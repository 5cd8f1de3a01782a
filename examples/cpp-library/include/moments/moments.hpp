#pragma once

#ifdef __CUDACC__
#define MOMENTS_ANYWHERE __host__ __device__
#else
#define MOMENTS_ANYWHERE
#endif

namespace moments {

// The mean and variance of a stream, in one pass. Parts that were summed apart can be merged.
class Summary {
public:
  MOMENTS_ANYWHERE constexpr void add(double value) {
    Summary single;
    single.count_ = 1;
    single.mean_ = value;
    merge(single);
  }

  // Works with distances from the mean, since a plain sum of squares loses its precision far from zero.
  MOMENTS_ANYWHERE constexpr void merge(const Summary &other) {
    if (other.count_ == 0) return;
    const double total = count_ + other.count_, distance = other.mean_ - mean_;
    squares_ += other.squares_ + distance * distance * count_ * other.count_ / total;
    mean_ += distance * other.count_ / total;
    count_ = total;
  }

  [[nodiscard]] MOMENTS_ANYWHERE constexpr double mean() const { return mean_; }
  [[nodiscard]] MOMENTS_ANYWHERE constexpr double variance() const { return count_ > 0 ? squares_ / count_ : 0; }

private:
  double count_ = 0, mean_ = 0, squares_ = 0;
};

} // namespace moments
