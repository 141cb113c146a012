#pragma once

#include <functional>

#include "bake/passes/bake_job.h"

namespace vbake {

// What one lane does with each batch that it takes. It may keep memory from one to the next.
using BatchWork = std::function<void(kernel::Lane&, Range blocks)>;

// Shares the blocks out to every lane of every device, each taking a batch whenever it is free.
// Each lane gets a copy of `work`. The first exception stops them all, and is thrown from here.
void for_each_batch(const kernel::Devices& devices, const BakeJob& job, Range blocks,
                    const BatchWork& work);

}  // namespace vbake
