/* The compiler's own forms of the arithmetic, where it has them. */
#include "wide_trials.h"
