"""Submit a job, wait for it, and put right what crashes leave behind."""
