CASE
  WHEN "hours" IS NULL THEN NULL
  WHEN "hours" < 5.4 AND ("activity" NOT IN ('TA', 'Tutor') OR "activity" IS NULL) THEN 'fail'
  WHEN "hours" < 5.4 AND "activity" IN ('TA', 'Tutor') THEN 'pass'
  WHEN "hours" >= 5.4 THEN 'pass'
END
