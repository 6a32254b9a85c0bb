#include "grader/cli/commands/commands.hpp"

int main(int argc, char** argv) { return cudalab::cli::run_command_line({argv + 1, argv + argc}); }
