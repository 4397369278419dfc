// OpenCV's filters. An image row's arrays are its source, its result and its weights.
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>

#include <opencv2/imgproc.hpp>

#include "peers/peer.hpp"

namespace weft::bench {
namespace {

using Filter = std::function<void(const cv::Mat& from, cv::Mat to)>;

/// OpenCV runs its float filters on one core, so each is also offered with a band of the image for every core. A band
/// reads its neighbours' rows, so the result is the same.
void offer(Forms& forms, const std::string& name, const Job& job, int type, const Filter& filter) {
  const int side = job.number<int>("side");
  const cv::Mat from(side, side, type, job.arrays[0]);
  const cv::Mat to(side, side, type, job.arrays[1]);
  const int bands = std::min(side, tbb::info::default_concurrency());
  const auto filter_band = [=](int band) {
    const cv::Range rows(band * side / bands, (band + 1) * side / bands);
    filter(from.rowRange(rows), to.rowRange(rows));
  };
  forms.push_back({name, [=] { filter(from, to); }});
  forms.push_back({name + " in bands", [=] { tbb::parallel_for(0, bands, filter_band); }});
}

template <int type>
Forms gaussian(const Job& job) {
  const int taps = job.number<int>("taps");
  const auto sigma = job.number<double>("sigma");
  const cv::Mat line(taps, 1, CV_32F, job.arrays[2]);
  Forms forms;
  offer(forms, "OpenCV GaussianBlur", job, type, [=](const cv::Mat& from, cv::Mat to) {
    cv::GaussianBlur(from, to, {taps, taps}, sigma, sigma, cv::BORDER_REPLICATE);
  });
  offer(forms, "OpenCV sepFilter2D", job, type, [=](const cv::Mat& from, cv::Mat to) {
    cv::sepFilter2D(from, to, -1, line, line, {-1, -1}, 0, cv::BORDER_REPLICATE);
  });
  return forms;
}

Forms dense(const Job& job) {
  const cv::Mat weights(job.number<int>("taps"), job.number<int>("taps"), CV_32F, job.arrays[2]);
  Forms forms;
  offer(forms, "OpenCV filter2D", job, CV_32FC1, [=](const cv::Mat& from, cv::Mat to) {
    cv::filter2D(from, to, -1, weights, {-1, -1}, 0, cv::BORDER_REPLICATE);
  });
  return forms;
}

Forms edges(const Job& job) {
  const int side = job.number<int>("side");
  const cv::Mat line(job.number<int>("taps"), 1, CV_32F, job.arrays[2]);
  const cv::Mat from(side, side, CV_32F, job.arrays[0]);
  const cv::Mat to(side, side, CV_32F, job.arrays[1]);
  const cv::Mat smooth(side, side, CV_32F), x(side, side, CV_32F), y(side, side, CV_32F);
  const auto in_bands = [=](int bands) {
    const auto rows = [=](int band) { return cv::Range(band * side / bands, (band + 1) * side / bands); };
    return [=] {
      tbb::parallel_for(0, bands, [&](int band) {
        cv::sepFilter2D(from.rowRange(rows(band)), smooth.rowRange(rows(band)), -1, line, line, {-1, -1}, 0,
                        cv::BORDER_REPLICATE);
      });
      tbb::parallel_for(0, bands, [&](int band) {
        const cv::Range own = rows(band);
        cv::Sobel(smooth.rowRange(own), x.rowRange(own), -1, 1, 0, 3, 1, 0, cv::BORDER_REPLICATE);
        cv::Sobel(smooth.rowRange(own), y.rowRange(own), -1, 0, 1, 3, 1, 0, cv::BORDER_REPLICATE);
        cv::magnitude(x.rowRange(own), y.rowRange(own), to.rowRange(own));
      });
    };
  };
  // Short bands keep the gradients in the cache.
  return {{"OpenCV, four calls", in_bands(1)},
          {"OpenCV, four calls in bands", in_bands(std::min(side, tbb::info::default_concurrency()))},
          {"OpenCV, four calls in short bands", in_bands((side + 63) / 64)}};
}

const Peers peers{{"gaussian_f32", gaussian<CV_32FC1>},
                  {"gaussian_rgb8", gaussian<CV_8UC3>},
                  {"dense_f32", dense},
                  {"edges_f32", edges}};

}  // namespace
}  // namespace weft::bench
