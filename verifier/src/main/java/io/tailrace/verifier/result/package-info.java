/** What a verification reports: verdicts, wrong rows and progress. */
package io.tailrace.verifier.result;
