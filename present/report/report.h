/* present/report/report.h: fits to one page that a person can judge them by. */
#ifndef BMOD_PRESENT_REPORT_REPORT_H
#define BMOD_PRESENT_REPORT_REPORT_H

#include "present/report/page.h"

typedef struct {
    BmodWords paths;     /* each directory is a fit; the files, if any, are together the chains of one */
    BmodWords variables; /* to draw; with none, the report chooses */
} ReportRequest;

typedef struct Fit Fit;

typedef struct {
    Page page;
    LIST(Fit *) fits;
} Report;

/* Fails only if a fit cannot be read, or a variable is in none. Close the report either way. */
bool report_open(Arena *arena, const ReportRequest *request, Report *report, BmodError *error);
void report_close(Report *report);

#endif
