/* Records every option of a think (record.h), for `explain`. */
#ifndef WHIM_TRACE_H
#define WHIM_TRACE_H

#include "score.h"

/* For a row that whim_score_row has scored. */
WHIM_INTERNAL void whim_record_options(whim_scorer *s);

#endif
