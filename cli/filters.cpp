#include "commands.hpp"
#include "weft/image_io.hpp"

namespace weft::cli {

void blur(const Device& device, const FileJob& job, double sigma) {
  const image::Chain blurred = image::gaussian_blur(image::load(device, job.input), sigma, job.options);
  image::save(job.as_float ? blurred.eval(Type::f32) : blurred, job.output);
}

}  // namespace weft::cli
