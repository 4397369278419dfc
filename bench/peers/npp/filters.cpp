// NPP's filters. An image row's arrays are its source, its result and its weights.
#include <nppi_filtering_functions.h>

#include <stdexcept>

#include "peers/cuda_platform.hpp"

namespace weft::bench {
namespace {

void check(NppStatus status) {
  if (status != NPP_SUCCESS) throw std::runtime_error("NPP status " + std::to_string(status));
}

NppStreamContext stream_context() {
  NppStreamContext context{};
  cudaDeviceProp properties{};
  bench::check(cudaGetDevice(&context.nCudaDeviceId));
  bench::check(cudaGetDeviceProperties(&properties, context.nCudaDeviceId));
  context.hStream = stream();
  context.nMultiProcessorCount = properties.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = properties.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = properties.maxThreadsPerBlock;
  context.nSharedMemPerBlock = properties.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = properties.major;
  context.nCudaDevAttrComputeCapabilityMinor = properties.minor;
  context.nStreamFlags = cudaStreamNonBlocking;
  return context;
}

struct Gray32 {
  using Sample = Npp32f;
  static constexpr int channels = 1;
  static constexpr auto gauss = nppiFilterGaussAdvancedBorder_32f_C1R_Ctx;
  static constexpr auto rows = nppiFilterRowBorder_32f_C1R_Ctx;
  static constexpr auto columns = nppiFilterColumnBorder_32f_C1R_Ctx;
  static constexpr auto dense = nppiFilterBorder_32f_C1R_Ctx;
};

struct Rgb8 {
  using Sample = Npp8u;
  static constexpr int channels = 3;
  static constexpr auto gauss = nppiFilterGaussAdvancedBorder_8u_C3R_Ctx;
  static constexpr auto rows = nppiFilterRowBorder32f_8u_C3R_Ctx;
  static constexpr auto columns = nppiFilterColumnBorder32f_8u_C3R_Ctx;
  static constexpr auto dense = nppiFilterBorder32f_8u_C3R_Ctx;
};

/// Calls NPP's filters on whole images with a clamped border. Their arguments differ only in the weights.
template <class Sample>
struct Filter {
  Filter(const Job& job, int channels)
      : size{job.number<int>("side"), job.number<int>("side")},
        pitch(size.width * channels * static_cast<int>(sizeof(Sample))) {}

  template <class Function, class... Weights>
  void operator()(Function function, const void* from, void* to, Weights... weights) const {
    check(function(static_cast<const Sample*>(from), pitch, size, {0, 0}, static_cast<Sample*>(to), pitch, size,
                   weights..., NPP_BORDER_REPLICATE, context));
  }

  NppiSize size;
  int pitch;
  NppStreamContext context = stream_context();
};

template <class Format>
Forms blurs_into(const Job& job, void* to) {
  const Filter<typename Format::Sample> filter(job, Format::channels);
  const void* from = job.arrays[0];
  const auto* line = job.array<const float>(2);
  const auto* square = job.array<const float>(3);
  const int taps = job.number<int>("taps");
  const auto between = scratch(job.size * Format::channels * sizeof(typename Format::Sample));
  return {{"NPP Gauss", [=] { filter(Format::gauss, from, to, taps, line); }},
          {"NPP rows, columns",
           [=] {
             filter(Format::rows, from, between.get(), line, taps, taps / 2);
             filter(Format::columns, between.get(), to, line, taps, taps / 2);
           }},
          {"NPP dense",
           [=] { filter(Format::dense, from, to, square, NppiSize{taps, taps}, NppiPoint{taps / 2, taps / 2}); }}};
}

template <class Format>
Forms gaussian(const Job& job) {
  return blurs_into<Format>(job, job.arrays[1]);
}

Forms dense(const Job& job) {
  const Filter<Npp32f> filter(job, 1);
  const int taps = job.number<int>("taps");
  return {{"NPP dense", [=] {
             filter(Gray32::dense, job.arrays[0], job.arrays[1], job.array<const float>(2), NppiSize{taps, taps},
                    NppiPoint{taps / 2, taps / 2});
           }}};
}

/// One call makes both gradients and their magnitude, and stores only that.
Forms edges(const Job& job) {
  const Filter<Npp32f> filter(job, 1);
  const auto smooth = scratch(job.size * sizeof(Npp32f));
  Forms forms;
  for (const Form& blur : blurs_into<Gray32>(job, smooth.get())) {
    forms.push_back({blur.name + ", Sobel vector", [=] {
                       const auto& [size, pitch, context] = filter;
                       blur.call();
                       check(nppiGradientVectorSobelBorder_32f_C1R_Ctx(
                           static_cast<const Npp32f*>(smooth.get()), pitch, size, {0, 0}, nullptr, pitch, nullptr,
                           pitch, job.array<Npp32f>(1), pitch, nullptr, pitch, size, NPP_MASK_SIZE_3_X_3, nppiNormL2,
                           NPP_BORDER_REPLICATE, context));
                     }});
  }
  return forms;
}

const Peers peers{
    {"gaussian_f32", gaussian<Gray32>}, {"gaussian_rgb8", gaussian<Rgb8>}, {"dense_f32", dense}, {"edges_f32", edges}};

}  // namespace
}  // namespace weft::bench
