#pragma once

#include "advice/advice.h"
#include "report/document.h"

namespace shmemtune {

/// The recommendation in a sentence or two, or why there is none.
std::string transport_headline(const TransportAdvice& advice);

/// The case for the recommendation, under headings of this level. It holds no exports.
void add_transport_reasons(Document& document, int level, const TransportAdvice& advice,
                           const Job& job);

Document transport_document(const Advice& advice, const Job& job);

}  // namespace shmemtune
