#pragma once

namespace cudalab::host {

/// Makes the default pool the current one again, as a reset destroys all others.
void restore_default_pool();

}  // namespace cudalab::host
