--
-- PostgreSQL database dump
--

\restrict 6qQTu4ZZhfQNLInipqA9UyvzRnbvuveZR0xKiQJUBDgAaesrGnkh42aQdOVoPPg

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: bdra_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.bdra_version (
    version_num character varying(32) NOT NULL
);


--
-- Name: datasets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.datasets (
    digest text NOT NULL,
    parquet bytea NOT NULL
);


--
-- Name: job_datasets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.job_datasets (
    job_id bigint NOT NULL,
    digest text NOT NULL
);


--
-- Name: job_series; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.job_series (
    job_id bigint NOT NULL,
    series text NOT NULL,
    iterations integer NOT NULL,
    uses integer NOT NULL
);


--
-- Name: jobs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.jobs (
    id bigint NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    owner text NOT NULL,
    spec json NOT NULL,
    needs json NOT NULL,
    submitted_at double precision NOT NULL
);


--
-- Name: jobs_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: jobs_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.jobs_id_seq OWNED BY public.jobs.id;


--
-- Name: results; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.results (
    series text NOT NULL,
    iteration integer NOT NULL,
    n_train integer NOT NULL,
    n_test integer NOT NULL,
    error double precision NOT NULL,
    n_features integer NOT NULL,
    epochs integer,
    diverged boolean NOT NULL,
    preprocess_seconds double precision NOT NULL,
    train_seconds double precision NOT NULL,
    backend text NOT NULL,
    device text NOT NULL,
    version text NOT NULL,
    kept json,
    measures json NOT NULL,
    predictions bytea NOT NULL,
    scores bytea NOT NULL
);


--
-- Name: rounds; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.rounds (
    job_id bigint NOT NULL,
    round integer NOT NULL,
    total bytea NOT NULL
);


--
-- Name: tasks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.tasks (
    id bigint NOT NULL,
    job_id bigint NOT NULL,
    kind text NOT NULL,
    label text NOT NULL,
    spec json NOT NULL,
    needs text NOT NULL,
    seconds double precision NOT NULL,
    round integer NOT NULL,
    state text NOT NULL,
    attempt integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    progress double precision DEFAULT '0'::double precision NOT NULL,
    worker text,
    deadline double precision,
    cause text,
    failed_on text,
    output bytea,
    refusal text
);


--
-- Name: tasks_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.tasks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: tasks_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.tasks_id_seq OWNED BY public.tasks.id;


--
-- Name: workers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.workers (
    name text NOT NULL,
    slots integer NOT NULL,
    offers json NOT NULL,
    deadline double precision NOT NULL
);


--
-- Name: jobs id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.jobs ALTER COLUMN id SET DEFAULT nextval('public.jobs_id_seq'::regclass);


--
-- Name: tasks id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tasks ALTER COLUMN id SET DEFAULT nextval('public.tasks_id_seq'::regclass);


--
-- Data for Name: bdra_version; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.bdra_version (version_num) FROM stdin;
0002
\.


--
-- Data for Name: datasets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.datasets (digest, parquet) FROM stdin;
441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a	\\x504152311504152015224c1504150012000028b52ffd2010450000100100010032c0021506152215225c15a001150015a001151015061500121c1808010000000000000018080000000000000000160028080100000000000000180800000000000000001111000000a0010101030c1400118140841218040122150415800a15f0014c15a001150012000028b52ffd608001750300624a19101060be1b288aa2288ac655144591450aff8e1c376acc88f1a2c58a14274a8c08f1a1c3860c172a4c88f0a0c18204070a0c08f0d7b79777573717f7d6b69676563616f6d5b59575553515f5d4b49474543414f4d3b39373533313f3d2b29272523212f2714f540200030115061596011596015c15a001150015a001151015061500121c18084f0000000000000018080000000000000000160028084f00000000000000180800000000000000001111000000a0010107158080604028180e888462c168381e90886442a9582e988c66c3e9783ea09068442a994ea8946ac56ab95eb0986c46abd96eb89c6ec7ebf97ec0a070482c1a8fc8a472c96c3a9f150415d00715cc034c157a150012000028b52ffd60e800e5060014069a9999999999194005d93fc93f33204033224066181d1540cdcccccccccc2040003321d33ffc3f000810f31a401a180e24231b0ff61c081321220c1609170b02e9201f0321e3f8124020e03f104000ec170df119112314114066666666666612403a20b002a9ba6e3bb3cc7c9bcc92659f6fca6c22590633dfc2cc8ec66866918193cce66669be39b3952c93f3ad24b34596d1f916673666d9e45b999d25f9e6cc6664198dc03adff2cc16b20ccdb765b69725f93699918503cb6c90c5566240c3ab18e764b7097463e4f19c63d30964bc1b68038ccf6cc38a0315061582011582015c15a001150015a001151015061500121c1808000000000000244018080000000000000080160028080000000000002440180800000000000000801111000000a00101061540200c44611c48a22c4c73380cf2404d244d54655dd88465dac675de0786e24896d96752279aaa2b5bb6ee6bc2b13cd38f2427b57d8378aeef9495f31504153e15504c1508150012000028b52ffd201ff9000004000000436c7562040000004e6f6e65020000005441050000005475746f721506154215425c15a001151215a0011510151a1500121c361228055475746f721804436c7562111100000011fefdfbf7efdfbf7f100103fe02135732a90fbe0ffce137c57c69cba21b8c470b150415d00915c6064c159a01150012000028b52ffd606801cd0c000612463b302555072ef2b121dbc71800837f9202c08e3a5b6cdc003a76bd8ee4a8a0aae7726b6036a5c49fc19756d82c2827b4e625c0c70eafaa8a2232250133003600350076bb4e19ae2affffcf0dc23890acd8114ed16e105c4956a8991e3b8668b72b00bf04ff43995d2ae2b7db758a963fa2cc2e1505979dc561fc514ccf0a2f1844126aa6c7c00f52d298202b8c4be18f19c771a4615ff1100e242b8cdbc0b342edc47dd027d729da8dfd23de09f5806e5309544deef07ddf57c25e47285abac23f14455114f7e93b2a8c0349ee4f435de8caec526e1c90acb00d7613bfb42bb3dca3ed3a45cbb52694d039dec92eed4a7e8f994af0427a1b17bf6971c0055a402dc8a8a34bbbd2c34e01bcc72d383c9ae959218714443e0133203042e34ce90d9303cf0f0c062e28dfc1c035b3d9cd6276e042996d31daf668a3b398f5c0c334f01ab86c99ed466fca6cc9682b465b7c160be55b3adfae994d71b441438c66dc079b93dbc859068d3b26e33de34cce389acc5616bb8177065a60e096aff908c3a3cf6e200c66653b38cb7cbeb779d98d9013cdeeba7815061596011596015c15a001150015a001151015061500121c180833333333334b674018083d0ad7a3708d62401600280833333333334b674018083d0ad7a3708d62401111000000a0010107158080604028180e888462c168381e90886442a9582e988c66c3e9783ea09068442a994ea8946ac56ab95eb0986c46abd930375c4eb7e3f51837df0f18140e8945e31199542e991504196c35001806736368656d61150a0015042502180130001504250218013100150a250218013200150c250218013325004c1c000000150a25021801340016a001191c195c26001c1504193500061019180130150c16a00116ea0116ec01264626081c180801000000000000001808000000000000000016002808010000000000000018080000000000000000111100192c15041500150200150015101502003c2906192600a00100000026001c1504193500061019180131150c16a00116c80c16b80426860426f4011c18084f0000000000000018080000000000000000160028084f0000000000000018080000000000000000111100192c15041500150200150015101502003c2906192600a00100000026001c150a193500061019180132150c16a00116820a16fe0526980a26ac061c180800000000000024401808000000000000008016002808000000000000244018080000000000000080111100192c15041500150200150015101502003c2906192600a00100000026001c150c193500061019180133150c16a00116f20116840226960d26aa0c1c361228055475746f721804436c7562111100192c15041500150200150015101502003c16a60419061926128e0100000026001c150a193500061019180134150c16a00116980c168e0926961526ae0e1c180833333333334b674018083d0ad7a3708d62401600280833333333334b674018083d0ad7a3708d6240111100192c15041500150200150015101502003c2906192600a00100000016be2616a001260816b41700192c18046264726118607b226665617475726573223a205b22686f757273222c20226163746976697479222c2022686569676874225d2c2022636c6173736573223a205b226661696c222c202270617373225d2c202266697865645f746573745f726f7773223a20307d00180c4152524f573a736368656d6118ac052f2f2f2f2f2f674241414151414141414141414b414134414267414641416741436741414141414242414151414141414141414b41417741414141454141674143674141414a674141414145414141414151414141417741414141494141774142414149414167414141427741414141424141414147414141414237496d5a6c59585231636d567a496a6f6757794a6f623356796379497349434a6859335270646d6c306553497349434a6f5a576c6e6148516958537767496d4e7359584e7a5a584d694f694262496d5a68615777694c4341696347467a63794a644c4341695a6d6c345a5752666447567a644639796233647a496a6f674d483041414141414241414141474a6b636d454141414141425141414150774141414338414141416a4141414145414141414145414141414b502f2f2f77414141514d5141414141464141414141514141414141414141414151414141445141414143432f2f2f2f414141434142414147414149414159414277414d41424141464141514141414141414142464251414141413441414141484141414141514141414141414141414151414141444d414141414941416741414141454141674141414145414141415a502f2f2f774141414145494141414142414145414151414141436f2f2f2f2f41414142417841414141415941414141424141414141414141414142414141414d67414741416741426741474141414141414143414e542f2f2f384141414543454141414142514141414145414141414141414141414541414141784141414178502f2f2f7741414141464141414141454141554141674142674148414177414141415141424141414141414141454345414141414277414141414541414141414141414141454141414177414141414341414d41416741427741494141414141414141415541414141413d001820706172717565742d6370702d6172726f772076657273696f6e2032372e302e30195c1c00001c00001c00001c00001c0000009d05000050415231
\.


--
-- Data for Name: job_datasets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.job_datasets (job_id, digest) FROM stdin;
1	441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a
2	441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a
\.


--
-- Data for Name: job_series; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.job_series (job_id, series, iterations, uses) FROM stdin;
1	e9ca93aeab8edf2ec41ee492b85136ff	6	1
1	e6ff913171518022725299bb00349c48	6	1
1	398c0f859a4c71a7e27ed9006f0d5493	6	1
1	6958206e1764a599c8efec54427a4bad	6	1
2	acc8607fad706a69a1be4c6373d29c03	8	1
2	99d36be161490e1d3343eaf9607da99d	8	1
2	de08cb2859ea03924972f7fc67c0da1a	8	1
2	eb8c759f7c67a68a1917fb3795c6f0b2	8	1
\.


--
-- Data for Name: jobs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.jobs (id, name, kind, owner, spec, needs, submitted_at) FROM stdin;
1	s	sweep	analyst	{"version": 2, "name": "s", "seed": 0, "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "datasets": [{"name": "students", "digest": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "rows": 80, "features": ["hours", "activity", "height"], "width": 6, "classes": {"fail": 15, "pass": 65}, "splits": 6, "test_rows": 8, "fixed_test": false, "group": null, "groups": null, "twins": 0.0, "warnings": [], "published": {}}], "methods": [{"preprocessor": {"entry": "adrs", "point": {}, "steps": [{"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}], "configs": [{}]}, "model": {"entry": "ann", "point": {}, "steps": [{"kind": "ann", "params": {"hidden": 10, "epochs": 100, "learning_rate": 0.5, "momentum": 0.1, "min_gradient": 1e-10, "random_state": null}, "search": {}, "raw": false}], "configs": [{}]}}, {"preprocessor": {"entry": "pca", "point": {}, "steps": [{"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}], "configs": [{}]}, "model": {"entry": "ann", "point": {}, "steps": [{"kind": "ann", "params": {"hidden": 10, "epochs": 100, "learning_rate": 0.5, "momentum": 0.1, "min_gradient": 1e-10, "random_state": null}, "search": {}, "raw": false}], "configs": [{}]}}, {"preprocessor": {"entry": "adrs", "point": {}, "steps": [{"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}], "configs": [{}]}, "model": {"entry": "adrs", "point": {}, "steps": [{"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}], "configs": [{}]}}, {"preprocessor": {"entry": "pca", "point": {}, "steps": [{"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}], "configs": [{}]}, "model": {"entry": "adrs", "point": {}, "steps": [{"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}], "configs": [{}]}}], "versions": {"adrs": {"trial": "1", "adrs": "1"}, "ann": {"trial": "1", "ann": "1"}, "pca": {"trial": "1", "pca": "1"}}}	["{\\"adrs\\": \\"1\\", \\"ann\\": \\"1\\", \\"pca\\": \\"1\\", \\"trial\\": \\"1\\"}", "{\\"adrs\\": \\"1\\", \\"ann\\": \\"1\\", \\"trial\\": \\"1\\"}"]	1798278421.887714
2	unfinished	sweep	analyst	{"version": 2, "name": "unfinished", "seed": 0, "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "datasets": [{"name": "students", "digest": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "rows": 80, "features": ["hours", "activity", "height"], "width": 6, "classes": {"fail": 15, "pass": 65}, "splits": 8, "test_rows": 8, "fixed_test": false, "group": null, "groups": null, "twins": 0.0, "warnings": [], "published": {}}], "methods": [{"preprocessor": {"entry": "adrs", "point": {}, "steps": [{"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}], "configs": [{}]}, "model": {"entry": "adrs", "point": {}, "steps": [{"kind": "adrs", "params": {"bins": 8, "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}], "configs": [{}]}}, {"preprocessor": {"entry": "pca", "point": {}, "steps": [{"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}], "configs": [{}]}, "model": {"entry": "adrs", "point": {}, "steps": [{"kind": "adrs", "params": {"bins": 8, "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}], "configs": [{}]}}, {"preprocessor": {"entry": "adrs", "point": {}, "steps": [{"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}], "configs": [{}]}, "model": {"entry": "Nearest", "point": {}, "steps": [{"kind": "nearest.Nearest", "params": {}, "search": {}, "raw": false}], "configs": [{}]}}, {"preprocessor": {"entry": "pca", "point": {}, "steps": [{"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}], "configs": [{}]}, "model": {"entry": "Nearest", "point": {}, "steps": [{"kind": "nearest.Nearest", "params": {}, "search": {}, "raw": false}], "configs": [{}]}}], "versions": {"adrs": {"trial": "1", "adrs": "1"}, "pca": {"trial": "1", "pca": "1"}, "nearest.Nearest": {"trial": "1", "nearest package": "source 0652323af363"}}}	["{\\"adrs\\": \\"1\\", \\"nearest package\\": \\"source 0652323af363\\", \\"trial\\": \\"1\\"}", "{\\"adrs\\": \\"1\\", \\"pca\\": \\"1\\", \\"trial\\": \\"1\\"}", "{\\"adrs\\": \\"1\\", \\"trial\\": \\"1\\"}", "{\\"nearest package\\": \\"source 0652323af363\\", \\"pca\\": \\"1\\", \\"trial\\": \\"1\\"}"]	1798278445.541456
3	train-parts-6df64c	fit	analyst	{"about": [{"columns": {"names": ["hours", "activity", "height", "result"], "target": {"name": "result", "kind": "categories", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, "features": [{"name": "hours", "kind": "numbers", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "activity", "kind": "categories", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "height", "kind": "numbers", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}], "decimal_mark": null, "exact_float32": false}, "hints": {"sheet": null, "header": null, "encoding": null, "decimal": null, "transpose": false, "known": [], "captions": {}, "wanted": null, "as_written": null, "most_rows": null, "exact_float32": false}}, "3de6367bfa4ddee3975eaf4a5d144f401e501a6b8c3632dd6de60ad13dfc6aa0", {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, {"large data": "2"}], "versions": {"adrs": "1"}}	["{\\"adrs\\": \\"1\\", \\"large data\\": \\"2\\"}"]	1798278453.950905
\.


--
-- Data for Name: results; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.results (series, iteration, n_train, n_test, error, n_features, epochs, diverged, preprocess_seconds, train_seconds, backend, device, version, kept, measures, predictions, scores) FROM stdin;
398c0f859a4c71a7e27ed9006f0d5493	0	72	8	0.125	2	\N	f	0.0030706879997524084	0.006936548000339826	numpy	cpu	0.1.0	["hours", "activity"]	{"cells": 4}	\\x01000100010000000100010001000000	\\xc9ce4138f9fc7f3fc9ce4138f9fc7f3fc9ce4138f9fc7f3f05eb5b3fed53103e650bbb3a7aa27f3f46f0d13a08977f3f650bbb3a7aa27f3f05eb5b3fed53103e
398c0f859a4c71a7e27ed9006f0d5493	1	72	8	0	2	\N	f	0.007645873999535979	0.004006000000117638	numpy	cpu	0.1.0	["hours", "activity"]	{"cells": 4}	\\x01000100000001000100010001000100	\\x99d7fd3a14817f3f1a9eb13a31a77f3ffa3f5c3f18000f3e99d7fd3a14817f3f1a9eb13a31a77f3f9f54233873fd7f3f99d7fd3a14817f3f1a9eb13a31a77f3f
e9ca93aeab8edf2ec41ee492b85136ff	0	72	8	0	2	100	f	0.0030706879997524084	0.0025362730002598255	kernel	cpu	0.1.0	["hours", "activity"]	{}	\\x01000100010000000100010001000100	\\xbf38783c1d1f7c3f3f8a693d5c67713f9e613e3b9e417f3f5fd7123f4351da3e957ff53950e17f3fe70e4a3e467c4d3f11c1893e781f3b3f98d5163e9a4a5a3f
e9ca93aeab8edf2ec41ee492b85136ff	1	72	8	0	2	100	f	0.007645873999535979	0.002681287999621418	kernel	cpu	0.1.0	["hours", "activity"]	{}	\\x01000100000001000100010001000100	\\x8210323edf7b533f492bed3ca696783f4d4e663f9b8dcd3dd9bef23d25a8613f14f2953b1cd47e3f8afb133b046c7f3f3aae533d1cc5723f39d7873e64143c3f
398c0f859a4c71a7e27ed9006f0d5493	2	72	8	0	2	\N	f	0.003017558999999892	0.004056724999827566	numpy	cpu	0.1.0	["hours", "activity"]	{"cells": 4}	\\x01000100000001000100010001000100	\\x6c49a53a5bad7f3f830f5b3894fc7f3f986b4f3fa051423e830f5b3894fc7f3f830f5b3894fc7f3f830f5b3894fc7f3fb020e93a708b7f3fb020e93a708b7f3f
398c0f859a4c71a7e27ed9006f0d5493	3	72	8	0	2	\N	f	0.0028166399997644476	0.004319536000366497	numpy	cpu	0.1.0	["hours", "activity"]	{"cells": 4}	\\x01000100010000000100000001000100	\\x19f3e83a868b7f3f19f3e83a868b7f3f6607a53a7cad7f3f9972593f9c351a3e6607a53a7cad7f3f9972593f9c351a3edfed3b3810fd7f3fdfed3b3810fd7f3f
e9ca93aeab8edf2ec41ee492b85136ff	2	72	8	0.125	2	100	f	0.003017558999999892	0.0026178050002272357	kernel	cpu	0.1.0	["hours", "activity"]	{}	\\x01000100010001000100010001000100	\\x9e28d33baf597e3f19b9813c37f27b3fe9d3d03d83e5653fbd4fdc3b61477e3f5826b73ccd467a3f5826b73ccd467a3f486e2e3e6e64543f67699a3acbb27f3f
e9ca93aeab8edf2ec41ee492b85136ff	3	72	8	0	2	100	f	0.0028166399997644476	0.002504586999748426	kernel	cpu	0.1.0	["hours", "activity"]	{}	\\x01000100010000000100000001000100	\\x97f8293eda81553f768cb33d718e693f2eb1cc3c779a793fdeda633f1129e13d966f023c42f67d3f99254b3f9a69533e0a5cea3c20ad783f97baae37a3fe7f3f
6958206e1764a599c8efec54427a4bad	0	72	8	0.125	5	\N	f	0.003834703999928024	0.004968600999745831	numpy	cpu	0.1.0	null	{"variance": 1.0, "divergence": 0.0, "cells": 3}	\\x01000100010001000100010001000100	\\x84351f3a33d87f3f61d38e3e4f96383f84351f3a33d87f3f61d38e3e4f96383f61d38e3e4f96383f61d38e3e4f96383f61d38e3e4f96383f84351f3a33d87f3f
6958206e1764a599c8efec54427a4bad	1	72	8	0.125	5	\N	f	0.0029391919997578952	0.004359795999334892	numpy	cpu	0.1.0	null	{"variance": 1.0000000000000002, "divergence": 0.0, "cells": 4}	\\x01000100000001000000010001000100	\\xee7f0e3e04605c3fee7f0e3e04605c3f568f1d3f53e1c43eafe0063b1f797f3f568f1d3f53e1c43e3050273a2cd67f3f3050273a2cd67f3fee7f0e3e04605c3f
e6ff913171518022725299bb00349c48	0	72	8	0.125	5	100	f	0.003834703999928024	0.002267863999804831	kernel	cpu	0.1.0	null	{"variance": 1.0, "divergence": 0.0}	\\x01000100010001000100010001000100	\\xd631c83ae79b7f3f0c62603ddff9713fd8b53e35f4ff7f3f6e22f13ec96e073f0159b03de0f4693f519f6e3e2c58443fb154a23ea8d52e3f78b7613d88e4713f
e6ff913171518022725299bb00349c48	1	72	8	0	5	100	f	0.0029391919997578952	0.0018559399986770586	kernel	cpu	0.1.0	null	{"variance": 1.0000000000000002, "divergence": 0.0}	\\x01000100000001000100010001000100	\\xfb1d5f3e8138483f1d8a293d5e67753f47486a3fc8bdad3d64f10e3ea7435c3f2f7e1a3d1d58763ff8a60f34feff7f3f62804c3ee7df4c3f84648a3ebecd3a3f
398c0f859a4c71a7e27ed9006f0d5493	4	72	8	0	2	\N	f	0.002792635000332666	0.0036794939996980247	numpy	cpu	0.1.0	["hours", "activity"]	{"cells": 4}	\\x00000100010001000100010000000100	\\x17a84c3fa25f4d3ebc87ac3abca97f3fc935f53a65857f3fbc87ac3abca97f3fc935f53a65857f3f197d31383afd7f3f17a84c3fa25f4d3ec935f53a65857f3f
398c0f859a4c71a7e27ed9006f0d5493	5	72	8	0	2	\N	f	0.0027762400004576193	0.004383340999993379	numpy	cpu	0.1.0	["hours", "activity"]	{"cells": 4}	\\x01000100010000000100010001000000	\\xd0f2de3a87907f3fccef4038fcfc7f3f8dfeb03a81a77f3f8b7d4c3fd3094e3ed0f2de3a87907f3f8dfeb03a81a77f3fd0f2de3a87907f3f8b7d4c3fd3094e3e
e9ca93aeab8edf2ec41ee492b85136ff	4	72	8	0.125	2	100	f	0.002792635000332666	0.002542642000662454	kernel	cpu	0.1.0	["hours", "activity"]	{}	\\x00000100010001000100010001000100	\\xb7ff7f3fd9509136daf1d03e1387173ff2487a3ec36d413fdaf1d03e1387173fb316913ea674373f0760173ba0687f3f1106853ccfd77b3f1b929c3ef3b6313f
e9ca93aeab8edf2ec41ee492b85136ff	5	72	8	0.25	2	100	f	0.0027762400004576193	0.0024057379996520467	kernel	cpu	0.1.0	["hours", "activity"]	{}	\\x01000100010001000100010001000100	\\xd1e0333ecc07533f517bd33759fe7f3f43e2a33edf0e2e3f7e8cf93ec139033f4ae1043eaec75e3ff921cd3dc15b663f625c023ee7685f3f5b86e53ed33c0d3f
6958206e1764a599c8efec54427a4bad	4	72	8	0.125	5	\N	f	0.004014041999653273	0.004883454999799142	numpy	cpu	0.1.0	null	{"variance": 1.0, "divergence": 2.8195521678299684e-17, "cells": 4}	\\x00000100010001000100010001000100	\\x78d0703f7bf8723dd3756c3e8be2443fd3756c3e8be2443f2fe9e33983e37f3fd3756c3e8be2443f2fe9e33983e37f3fd3756c3e8be2443fd3756c3e8be2443f
6958206e1764a599c8efec54427a4bad	5	72	8	0.25	5	\N	f	0.0026721649992396124	0.004808102999959374	numpy	cpu	0.1.0	null	{"variance": 0.9999999999999999, "divergence": 1.4419073265022496e-17, "cells": 4}	\\x01000100010001000100010001000100	\\xddb9d53e1223153f98dda13a11af7f3fddb9d53e1223153fddb9d53e1223153f98dda13a11af7f3fddb9d53e1223153f98dda13a11af7f3fddb9d53e1223153f
e6ff913171518022725299bb00349c48	4	72	8	0.125	5	100	f	0.004014041999653273	0.0019507819997670595	kernel	cpu	0.1.0	null	{"variance": 1.0, "divergence": 2.8195521678299684e-17}	\\x00000100010001000100010001000100	\\xdb3b7c3f2d09713c3e4de93e61590b3ff8f5813e04053f3fced8c53e99131d3f55ed8f3e5509383f29a02b3dfd45753f09ada03d5fea6b3f8d88833eb93b3e3f
e6ff913171518022725299bb00349c48	5	72	8	0.125	5	100	f	0.0026721649992396124	0.0018384850000074948	kernel	cpu	0.1.0	null	{"variance": 0.9999999999999999, "divergence": 1.4419073265022496e-17}	\\x01000100010000000100010001000100	\\x8401663e9f7f463fdfa01836daff7f3f6c16af3eca74283fef5f003f2140ff3edfebaa3d84a26a3f8ebd003e9cd05f3fb951fa3dc9b5603f9484df3eb63d103f
6958206e1764a599c8efec54427a4bad	2	72	8	0.125	5	\N	f	0.002403374999630614	0.006974085000365449	numpy	cpu	0.1.0	null	{"variance": 1.0, "divergence": 0.0, "cells": 4}	\\x01000100010001000100010001000100	\\xc9742d3db328753fc9742d3db328753fc9742d3db328753fc9742d3db328753fc9742d3db328753fc9742d3db328753f6270e73df411633f6270e73df411633f
6958206e1764a599c8efec54427a4bad	3	72	8	0.125	5	\N	f	0.002846845000021858	0.0039254690000234405	numpy	cpu	0.1.0	null	{"variance": 0.9999999999999998, "divergence": 0.0, "cells": 3}	\\x01000100010000000100010001000100	\\xefc24c3e44cf4c3fae6b1e3a65d87f3fefc24c3e44cf4c3f01437c3fb03f6f3cefc24c3e44cf4c3fefc24c3e44cf4c3fefc24c3e44cf4c3fae6b1e3a65d87f3f
e6ff913171518022725299bb00349c48	2	72	8	0.125	5	100	f	0.002403374999630614	0.0016015530000004219	kernel	cpu	0.1.0	null	{"variance": 1.0, "divergence": 0.0}	\\x01000100010001000100010001000100	\\xd34fa436aeff7f3fab6b8939d3ee7f3f42a9053eb0955e3fac3dca38aef97f3fd3e3cb3a0e9a7f3f084b983b6acf7e3f5cad793ea994413f73340a3ee3725d3f
e6ff913171518022725299bb00349c48	3	72	8	0	5	100	f	0.002846845000021858	0.006607700001040939	kernel	cpu	0.1.0	null	{"variance": 0.9999999999999998, "divergence": 0.0}	\\x01000100010000000100000001000100	\\xf3ac4b3ec3144d3f82b84b3ee0114d3f5915323eaa7a533f0e82413fc8f7793e3390113ef39b5b3f4b73253f6a19b53e6ef0a93c7db07a3f6e638036c0ff7f3f
acc8607fad706a69a1be4c6373d29c03	0	72	8	0.125	2	\N	f	0.007453457999872626	0.005280265000692452	numpy	cpu	0.1.0	["hours", "activity"]	{"cells": 4}	\\x01000100010000000100010001000000	\\xc9ce4138f9fc7f3fc9ce4138f9fc7f3fc9ce4138f9fc7f3f05eb5b3fed53103e650bbb3a7aa27f3f46f0d13a08977f3f650bbb3a7aa27f3f05eb5b3fed53103e
acc8607fad706a69a1be4c6373d29c03	1	72	8	0	2	\N	f	0.003112921000138158	0.004540574999737146	numpy	cpu	0.1.0	["hours", "activity"]	{"cells": 4}	\\x01000100000001000100010001000100	\\x7d6fdc3ac8917f3f8ef3c33a069e7f3f4cb34f3fd132413e7d6fdc3ac8917f3f8ef3c33a069e7f3f4568363826fd7f3f7d6fdc3ac8917f3f8ef3c33a069e7f3f
99d36be161490e1d3343eaf9607da99d	0	72	8	0.375	5	\N	f	0.002547420000155398	0.004538271000456007	numpy	cpu	0.1.0	null	{"variance": 1.0, "divergence": 0.0, "cells": 6}	\\x01000100010001000000010000000100	\\x297d093968f77f3f4ee13f3eac07503f297d093968f77f3f7cd47a3cae147c3fda0a2f3f4ceaa13e4ee13f3eac07503fda0a2f3f4ceaa13e297d093968f77f3f
99d36be161490e1d3343eaf9607da99d	1	72	8	0.125	5	\N	f	0.0027305719995638356	0.004477180000321823	numpy	cpu	0.1.0	null	{"variance": 1.0000000000000002, "divergence": 0.0, "cells": 8}	\\x01000100000001000000010001000100	\\x2087a03e70bc2f3fd3756b3da348713ffa95223f0cd4ba3edcb3e03aa68f7f3ffa95223f0cd4ba3e0ddf163a48da7f3f0ddf163a48da7f3fd3756b3da348713f
de08cb2859ea03924972f7fc67c0da1a	0	72	8	0.125	2	\N	f	0.0038940829999773996	0.0009414699998160359	numpy	cpu	0.1.0	["hours", "activity"]	{}	\\x01000100010000000100000001000100	\\x000000000000803f000000000000803f000000000000803f0000803f00000000000000000000803f0000803f00000000000000000000803f000000000000803f
de08cb2859ea03924972f7fc67c0da1a	1	72	8	0.375	2	\N	f	0.003546465999534121	0.0008786569997027982	numpy	cpu	0.1.0	["hours", "activity"]	{}	\\x00000100000000000100010000000100	\\x0000803f00000000000000000000803f0000803f000000000000803f00000000000000000000803f000000000000803f0000803f00000000000000000000803f
eb8c759f7c67a68a1917fb3795c6f0b2	0	72	8	0.25	5	\N	f	0.002432258000226284	0.000642756000161171	numpy	cpu	0.1.0	null	{"variance": 1.0, "divergence": 0.0}	\\x01000100010000000000010000000100	\\x000000000000803f000000000000803f000000000000803f0000803f000000000000803f00000000000000000000803f0000803f00000000000000000000803f
eb8c759f7c67a68a1917fb3795c6f0b2	1	72	8	0.125	5	\N	f	0.0023608519995832467	0.00045378499999060296	numpy	cpu	0.1.0	null	{"variance": 1.0000000000000002, "divergence": 0.0}	\\x01000100000001000100010001000000	\\x000000000000803f000000000000803f0000803f00000000000000000000803f000000000000803f000000000000803f000000000000803f0000803f00000000
acc8607fad706a69a1be4c6373d29c03	2	72	8	0	2	\N	f	0.0035356200005480787	0.011986462000095344	numpy	cpu	0.1.0	["hours", "activity"]	{"cells": 4}	\\x01000100000001000100010001000100	\\x6c49a53a5bad7f3f830f5b3894fc7f3f986b4f3fa051423e830f5b3894fc7f3f830f5b3894fc7f3f830f5b3894fc7f3fb020e93a708b7f3fb020e93a708b7f3f
acc8607fad706a69a1be4c6373d29c03	3	72	8	0	2	\N	f	0.003071008000006259	0.004179337000095984	numpy	cpu	0.1.0	["hours", "activity"]	{"cells": 4}	\\x01000100010000000100000001000100	\\x5a97cb3a349a7f3f5a97cb3a349a7f3f14b2b53a27a57f3f8f544c3fc6ad4e3e14b2b53a27a57f3f8f544c3fc6ad4e3e679b5238b6fc7f3f679b5238b6fc7f3f
99d36be161490e1d3343eaf9607da99d	2	72	8	0.125	5	\N	f	0.0031340430005002418	0.00581107499965583	numpy	cpu	0.1.0	null	{"variance": 1.0, "divergence": 0.0, "cells": 6}	\\x01000100010001000100010001000100	\\x8bdbab3985ea7f3f7a0b173e213d5a3f7a0b173e213d5a3f8bdbab3985ea7f3f7a0b173e213d5a3f8bdbab3985ea7f3f79ed693ea284453f1a47773bb9087f3f
99d36be161490e1d3343eaf9607da99d	3	72	8	0.125	5	\N	f	0.0030384400006369106	0.005491348999385082	numpy	cpu	0.1.0	null	{"variance": 0.9999999999999998, "divergence": 0.0, "cells": 8}	\\x01000100010000000100010001000100	\\x7cb7cf3e4224183f5bee573d1a81723f65953e3a5bd07f3ffcf4633f1d58e03d05cc043d40b3773f05cc043d40b3773f65953e3a5bd07f3f65953e3a5bd07f3f
\.


--
-- Data for Name: rounds; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.rounds (job_id, round, total) FROM stdin;
3	0	\\x28b52ffd00489d0600b20b2c32706bd218fcffd7ffaaaaaa2aa2e843dd2fd8daada82d30f7faef9991d014e10e81af9a350bfe100a6ef3481caf1054fb3b05ffebe0bfbc5eff0302d2fb17c7bfe4affe2a320158d2cb4496ca455b86415b28a2a8631c0cb861da2c913a3627a418088321d090368556694850b791821773b5c5c9810fea56468d9c283a507ae4b4596d4bf96cacba9516336a1674c66be24148447c5c5d5df0d2a03a0b9ecf540137581202d2e1e130c2938088f4020d002b6b9f9cec745069401c3018f002cc8d50c61707c700dc826141de032802
3	1	\\x28b52ffd004885110096eb7d36704b920ee4aaaaaaaa62fd7f5560da0a346a8414b5250ca90dd10dd1d67595e1bb0d118290bdf7269bd893e10fe80e2001868f6fbfc9890063006600af303fab825048116443256590aa07b47ce66751d3440259143f8b222251947461f90ea7adbf4dc3cfa23448260a1405553c16a5802bbe8237f025f0b344182008b5f811550139f0b34c5185494221024dd524b1b0f8cb4e382c7e96e9414515164a66c8c504890712207848c64a03b9d88021a2d5443201e581241002c407aa4322c80501181112011a7da6d18f0afda6d0670afda8cf77fa7c469fcff4f94f9ddfd4f98c3a3f6ae33b6d7c461bdfd1e63b6d3ea3cd8fcaf84e197f95f11d5ddfe9faabeb43657ea3ace16751d5e4b17c3f2bba004516a5e16751116962f9158a9f4545d224a1882ae8b11ceabcf5a1c6b73ed3f8d68ffadefaabefadcfd4bdf599366f7d079db6b73ed3f6d6778d326ffdd6e8bef59fb2b7fed3e8d687abd0adcfb4715b4128a408b226493589b0fcc520c2f25714914058fe9a985434587ec5d170b8a78edfd4f1993a3ed4e83b8d7e0b99990c4766c25ce422337380800889cc5c74c8cc2490c958998cc55800601121517134fc2c0d9185e53b2a8e465d5c9f698beb33ddb87e5307aecf34c2f51b8570fd461f5c1faa83eb3f6de0fa4cd406d76fda6083eb334d19b87ed374e1fa8d32b8fe53e7adbf01130070c53e39b353acc8bcc42c370f6891141c8c0a725ef51b35630f5b82d3366db21a9201850c5966068671e7569e050403d90ca008
3	2	\\x28b52ffd0048050e00f6184b39506b9ac69052cc766666b63d924b64586c673f94c56e0eb32d481d122537cd750c3bb091b4bbf5d0aa0620f32d6f8836e6fb9fed96724b99024f003f002e00aea9681c024ef2a20c4882f55c135912a4c0495e156154d48309aa2a1515e1b9e6452c189e93bc8a624518efc2144607cf82060c367cf9f2c4a8913115a8582808d014478400d141a3c2902f944d9ee3fb8f67e3eddb38bbe1266b89a9a92c5932dd177593e51a2a18c78920d8f7ca64a12853cc70586c5c8c01d7449c0909aecb92a4882281900e49b24c8ccb10ba2f2aeec8cef55ccff7776cebb8e3fb9a3baee33bde7edb8a8b0770400a980010a0bdafb7f1f13ab6df1fcfbe05ffcdc3cf6136fb6f3b79460bccefbf73586c5cffe1fa2f098474fc78fd47fc97ffc22e12278f267bc7d9f98eeb78fb3c80a0a8616c58921496a63d03c0936458031290651b6544e46ccb8fd4ca66bde124efb5600559ca8892de024836459324b56b9ce0e90d247bbed92f3c349cf80ec76c74e7327361657fc4feb17d03d3735fb6313733d13e044a06ba63b00fb96a47ade8200b476e421f99e12cdea6bd44267c822d1daa32e7f7a71cf2c9eb1851db43a3fb82d0bebd304609a87c359fd5a7
\.


--
-- Data for Name: tasks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.tasks (id, job_id, kind, label, spec, needs, seconds, round, state, attempt, failures, progress, worker, deadline, cause, failed_on, output, refusal) FROM stdin;
1	1	sweep	s: students, adrs+ann,adrs, iterations 0-1	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}, "models": {"e9ca93aeab8edf2ec41ee492b85136ff": {"kind": "ann", "params": {"hidden": 10, "epochs": 100, "learning_rate": 0.5, "momentum": 0.1, "min_gradient": 1e-10, "random_state": null}, "search": {}, "raw": false}, "398c0f859a4c71a7e27ed9006f0d5493": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [0, 1]}	{"adrs": "1", "ann": "1", "trial": "1"}	0.02870064	0	done	1	0	0	local-ae1d70f0ea936f75@vm/21270-2	1798278484.781134	\N	\N	\N	\N
3	1	sweep	s: students, adrs+ann,adrs, iterations 2-3	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}, "models": {"e9ca93aeab8edf2ec41ee492b85136ff": {"kind": "ann", "params": {"hidden": 10, "epochs": 100, "learning_rate": 0.5, "momentum": 0.1, "min_gradient": 1e-10, "random_state": null}, "search": {}, "raw": false}, "398c0f859a4c71a7e27ed9006f0d5493": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [2, 3]}	{"adrs": "1", "ann": "1", "trial": "1"}	0.02870064	0	done	1	0	0	local-ae1d70f0ea936f75@vm/21270-2	1798278485.778986	\N	\N	\N	\N
2	1	sweep	s: students, pca+ann,adrs, iterations 0-1	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}, "models": {"e6ff913171518022725299bb00349c48": {"kind": "ann", "params": {"hidden": 10, "epochs": 100, "learning_rate": 0.5, "momentum": 0.1, "min_gradient": 1e-10, "random_state": null}, "search": {}, "raw": false}, "6958206e1764a599c8efec54427a4bad": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [0, 1]}	{"adrs": "1", "ann": "1", "pca": "1", "trial": "1"}	0.0234579584	0	done	1	0	0	local-ae1d70f0ea936f75@vm/21270-1	1798278484.799186	\N	\N	\N	\N
5	1	sweep	s: students, adrs+ann,adrs, iterations 4-5	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}, "models": {"e9ca93aeab8edf2ec41ee492b85136ff": {"kind": "ann", "params": {"hidden": 10, "epochs": 100, "learning_rate": 0.5, "momentum": 0.1, "min_gradient": 1e-10, "random_state": null}, "search": {}, "raw": false}, "398c0f859a4c71a7e27ed9006f0d5493": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [4, 5]}	{"adrs": "1", "ann": "1", "trial": "1"}	0.02870064	0	done	1	0	0	local-ae1d70f0ea936f75@vm/21270-1	1798278487.138391	\N	\N	\N	\N
6	1	sweep	s: students, pca+ann,adrs, iterations 4-5	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}, "models": {"e6ff913171518022725299bb00349c48": {"kind": "ann", "params": {"hidden": 10, "epochs": 100, "learning_rate": 0.5, "momentum": 0.1, "min_gradient": 1e-10, "random_state": null}, "search": {}, "raw": false}, "6958206e1764a599c8efec54427a4bad": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [4, 5]}	{"adrs": "1", "ann": "1", "pca": "1", "trial": "1"}	0.0234579584	0	done	1	0	0	local-ae1d70f0ea936f75@vm/21270-1	1798278487.175844	\N	\N	\N	\N
4	1	sweep	s: students, pca+ann,adrs, iterations 2-3	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}, "models": {"e6ff913171518022725299bb00349c48": {"kind": "ann", "params": {"hidden": 10, "epochs": 100, "learning_rate": 0.5, "momentum": 0.1, "min_gradient": 1e-10, "random_state": null}, "search": {}, "raw": false}, "6958206e1764a599c8efec54427a4bad": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [2, 3]}	{"adrs": "1", "ann": "1", "pca": "1", "trial": "1"}	0.0234579584	0	done	1	0	0	local-ae1d70f0ea936f75@vm/21270-2	1798278485.812341	\N	\N	\N	\N
14	2	sweep	unfinished: students, pca+Nearest, iterations 2-3	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}, "models": {"eb8c759f7c67a68a1917fb3795c6f0b2": {"kind": "nearest.Nearest", "params": {}, "search": {}, "raw": false}}, "iterations": [2, 3]}	{"nearest package": "source 0652323af363", "pca": "1", "trial": "1"}	0.1117285184	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
15	2	sweep	unfinished: students, adrs+adrs, iterations 4-5	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}, "models": {"acc8607fad706a69a1be4c6373d29c03": {"kind": "adrs", "params": {"bins": 8, "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [4, 5]}	{"adrs": "1", "trial": "1"}	0.0264864	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
16	2	sweep	unfinished: students, pca+adrs, iterations 4-5	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}, "models": {"99d36be161490e1d3343eaf9607da99d": {"kind": "adrs", "params": {"bins": 8, "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [4, 5]}	{"adrs": "1", "pca": "1", "trial": "1"}	0.0212437184	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
17	2	sweep	unfinished: students, adrs+Nearest, iterations 4-5	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}, "models": {"de08cb2859ea03924972f7fc67c0da1a": {"kind": "nearest.Nearest", "params": {}, "search": {}, "raw": false}}, "iterations": [4, 5]}	{"adrs": "1", "nearest package": "source 0652323af363", "trial": "1"}	0.1169712	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
9	2	sweep	unfinished: students, adrs+Nearest, iterations 0-1	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}, "models": {"de08cb2859ea03924972f7fc67c0da1a": {"kind": "nearest.Nearest", "params": {}, "search": {}, "raw": false}}, "iterations": [0, 1]}	{"adrs": "1", "nearest package": "source 0652323af363", "trial": "1"}	0.1169712	0	done	1	0	0	local-17ce006f2728dc20@vm/21314-1	1798278510.55892	\N	\N	\N	\N
10	2	sweep	unfinished: students, pca+Nearest, iterations 0-1	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}, "models": {"eb8c759f7c67a68a1917fb3795c6f0b2": {"kind": "nearest.Nearest", "params": {}, "search": {}, "raw": false}}, "iterations": [0, 1]}	{"nearest package": "source 0652323af363", "pca": "1", "trial": "1"}	0.1117285184	0	done	1	0	0	local-17ce006f2728dc20@vm/21314-1	1798278510.587335	\N	\N	\N	\N
12	2	sweep	unfinished: students, pca+adrs, iterations 2-3	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}, "models": {"99d36be161490e1d3343eaf9607da99d": {"kind": "adrs", "params": {"bins": 8, "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [2, 3]}	{"adrs": "1", "pca": "1", "trial": "1"}	0.0212437184	0	done	1	0	0	local-17ce006f2728dc20@vm/21314-1	1798278510.650784	\N	\N	\N	\N
13	2	sweep	unfinished: students, adrs+Nearest, iterations 2-3	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}, "models": {"de08cb2859ea03924972f7fc67c0da1a": {"kind": "nearest.Nearest", "params": {}, "search": {}, "raw": false}}, "iterations": [2, 3]}	{"adrs": "1", "nearest package": "source 0652323af363", "trial": "1"}	0.1169712	0	running	1	0	0	local-17ce006f2728dc20@vm/21314-1	1798278510.68948	\N	\N	\N	\N
18	2	sweep	unfinished: students, pca+Nearest, iterations 4-5	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}, "models": {"eb8c759f7c67a68a1917fb3795c6f0b2": {"kind": "nearest.Nearest", "params": {}, "search": {}, "raw": false}}, "iterations": [4, 5]}	{"nearest package": "source 0652323af363", "pca": "1", "trial": "1"}	0.1117285184	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
19	2	sweep	unfinished: students, adrs+adrs, iterations 6-7	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}, "models": {"acc8607fad706a69a1be4c6373d29c03": {"kind": "adrs", "params": {"bins": 8, "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [6, 7]}	{"adrs": "1", "trial": "1"}	0.0264864	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
20	2	sweep	unfinished: students, pca+adrs, iterations 6-7	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}, "models": {"99d36be161490e1d3343eaf9607da99d": {"kind": "adrs", "params": {"bins": 8, "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [6, 7]}	{"adrs": "1", "pca": "1", "trial": "1"}	0.0212437184	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
21	2	sweep	unfinished: students, adrs+Nearest, iterations 6-7	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}, "models": {"de08cb2859ea03924972f7fc67c0da1a": {"kind": "nearest.Nearest", "params": {}, "search": {}, "raw": false}}, "iterations": [6, 7]}	{"adrs": "1", "nearest package": "source 0652323af363", "trial": "1"}	0.1169712	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
22	2	sweep	unfinished: students, pca+Nearest, iterations 6-7	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}, "models": {"eb8c759f7c67a68a1917fb3795c6f0b2": {"kind": "nearest.Nearest", "params": {}, "search": {}, "raw": false}}, "iterations": [6, 7]}	{"nearest package": "source 0652323af363", "pca": "1", "trial": "1"}	0.1117285184	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
7	2	sweep	unfinished: students, adrs+adrs, iterations 0-1	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}, "models": {"acc8607fad706a69a1be4c6373d29c03": {"kind": "adrs", "params": {"bins": 8, "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [0, 1]}	{"adrs": "1", "trial": "1"}	0.0264864	0	done	1	0	0	local-17ce006f2728dc20@vm/21314-1	1798278508.317988	\N	\N	\N	\N
8	2	sweep	unfinished: students, pca+adrs, iterations 0-1	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "pca", "params": {"energy": 0.9, "scale": true}, "search": {}, "raw": false}, "models": {"99d36be161490e1d3343eaf9607da99d": {"kind": "adrs", "params": {"bins": 8, "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [0, 1]}	{"adrs": "1", "pca": "1", "trial": "1"}	0.0212437184	0	done	1	0	0	local-17ce006f2728dc20@vm/21314-1	1798278509.142852	\N	\N	\N	\N
11	2	sweep	unfinished: students, adrs+adrs, iterations 2-3	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "preprocessor": {"kind": "adrs", "params": {"bins": "auto", "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null, "output": "select"}, "search": {}, "raw": false}, "models": {"acc8607fad706a69a1be4c6373d29c03": {"kind": "adrs", "params": {"bins": 8, "missing": "pseudo-bin", "direction": "forward", "technique": "winding", "criterion": "evidence", "priors": "observed", "max_cells": null}, "search": {}, "raw": false}}, "iterations": [2, 3]}	{"adrs": "1", "trial": "1"}	0.0264864	0	done	1	0	0	local-17ce006f2728dc20@vm/21314-1	1798278510.612802	\N	\N	\N	\N
26	3	shards	train-parts-6df64c: round 4, count, shards 1-3	{"asked": {"kind": "count", "binning": {"dataset": {"reading": {"columns": {"names": ["hours", "activity", "height", "result"], "target": {"name": "result", "kind": "categories", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, "features": [{"name": "hours", "kind": "numbers", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "activity", "kind": "categories", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "height", "kind": "numbers", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}], "decimal_mark": null, "exact_float32": false}, "hints": {"sheet": null, "header": null, "encoding": null, "decimal": null, "transpose": false, "known": [], "captions": {}, "wanted": null, "as_written": null, "most_rows": null, "exact_float32": false}}, "classes": ["fail", "pass"], "class_of": {"fail": 0, "pass": 1}, "n_rows": 180, "hold_out": {"size": 0, "seed": 0, "iteration": 0}}, "bins": [{"name": "hours", "cuts": [0.4, 0.7, 1.1, 1.5, 1.9, 2.1, 2.5, 2.8, 3.2, 3.5, 3.9, 4.2, 4.5, 4.8, 5.2, 5.3, 5.6, 6.0, 6.2, 6.5, 6.8, 7.0, 7.3, 7.8, 8.0, 8.3, 8.5, 8.7, 9.0, 9.3, 9.65], "categories": []}, {"name": "activity", "cuts": [], "categories": ["Club", "None", "TA", "Tutor"]}, {"name": "height", "cuts": [154.0, 157.17, 158.6, 160.6, 161.43, 162.45, 163.0, 163.575, 164.0, 165.0, 166.1, 166.8, 168.0, 168.7, 169.1, 169.6, 170.4, 171.34, 172.32, 173.0, 173.3, 173.82, 174.6, 175.7, 176.4, 177.4, 178.0, 179.3, 181.0, 183.0, 185.4], "categories": []}], "empty": [], "present": [0, 1], "unit": 1}, "levels": [[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, 0, 0, 1, 1, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1], [0, 33, 38, 71], [1, 2, 1], [1, 0, 1]], "splits": null}, "parts": [{"shard": {"name": "/proc/self/cwd/parts/0.csv", "url": "", "path": "/proc/self/cwd/parts/0.csv", "size": 1275, "version": "1275 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 0}, {"shard": {"name": "/proc/self/cwd/parts/1.csv", "url": "", "path": "/proc/self/cwd/parts/1.csv", "size": 1280, "version": "1280 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 60}, {"shard": {"name": "/proc/self/cwd/parts/2.csv", "url": "", "path": "/proc/self/cwd/parts/2.csv", "size": 1267, "version": "1267 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 120}]}	{"adrs": "1", "large data": "2"}	3	3	done	1	0	0	local-3a484c8e7948eac7@vm/21341-1	1798278518.14982	\N	\N	\\x28b52ffd0048c51000d6174d3a406b9b0e1023a3288aa207641c0b001a35c6ea5cbb64162ffb4d98acb49e629b4cb8a93172a7e82fac4079b84c2b3af768ed229c76af5bca94524d003f002f0091012779d50575c1f21c54592cea81933cacb2c02a152e0abb6015ca73d0a3c06c784ef2b089a5b2781a9aa19e30419010c14335d534a2ce5c5c082e988a05aa127542706864303ad148a2340598f59b7ddd56f4fb1eb16fd6cdbe4f50e08922064ee664970b539954a20fa462a3a3addbf6a1709082084383cdc66259d5e49141912c0b733d8e83830e400189cf63626b88880b0c793aed7cfbf3f69b337f6c6e48c1c7dffed3f8b4d3b77f1b6fe36d1fed9b40848001ed474c076d1bc041db0fc562db0268d25477785a276b9d0c52b1d1d182d8b4dd3c322892b3b675da6ada6a383432189d8860e49626bcd3c66627fa19810ea871d1922405a5c2b067a12749d21a12e01330c49410a208114592a4c948614a85610c3d0a4820ab1d4e964bfa92e9d42e6a6b4ffe2533051181cd53674eb159f7dca8374ecf31668b3c6260b1064aa4c8296495577461eb56ed3350136e900281814307ba714daf7c1c7d44c4085da2a1ce2d4fbe967ffce625f7cd2f283f47128bbc6ef912b59351b39737a659cb3f33086a753810b714de67acc511dd808fb6070b9025b5c377e54b5bf93b2fc7e8467b5b596e1a3da9b233c9ad0e327a5ebaf3785383d71bff793ae2568f66152bda367be1394aa0ad9a73b5f71bed14	\N
23	3	shards	train-parts-6df64c: round 1, labels, shards 1-3	{"asked": {"kind": "labels", "reading": {"columns": {"names": ["hours", "activity", "height", "result"], "target": {"name": "result", "kind": "categories", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, "features": [{"name": "hours", "kind": "numbers", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "activity", "kind": "categories", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "height", "kind": "numbers", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}], "decimal_mark": null, "exact_float32": false}, "hints": {"sheet": null, "header": null, "encoding": null, "decimal": null, "transpose": false, "known": [], "captions": {}, "wanted": null, "as_written": null, "most_rows": null, "exact_float32": false}}}, "parts": [{"shard": {"name": "/proc/self/cwd/parts/0.csv", "url": "", "path": "/proc/self/cwd/parts/0.csv", "size": 1275, "version": "1275 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 0}, {"shard": {"name": "/proc/self/cwd/parts/1.csv", "url": "", "path": "/proc/self/cwd/parts/1.csv", "size": 1280, "version": "1280 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 0}, {"shard": {"name": "/proc/self/cwd/parts/2.csv", "url": "", "path": "/proc/self/cwd/parts/2.csv", "size": 1267, "version": "1267 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 0}]}	{"adrs": "1", "large data": "2"}	3	0	done	1	0	0	local-3a484c8e7948eac7@vm/21341-1	1798278516.650857	\N	\N	\N	\N
24	3	shards	train-parts-6df64c: round 2, survey, shards 1-3	{"asked": {"kind": "survey", "dataset": {"reading": {"columns": {"names": ["hours", "activity", "height", "result"], "target": {"name": "result", "kind": "categories", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, "features": [{"name": "hours", "kind": "numbers", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "activity", "kind": "categories", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "height", "kind": "numbers", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}], "decimal_mark": null, "exact_float32": false}, "hints": {"sheet": null, "header": null, "encoding": null, "decimal": null, "transpose": false, "known": [], "captions": {}, "wanted": null, "as_written": null, "most_rows": null, "exact_float32": false}}, "classes": ["fail", "pass"], "class_of": {"fail": 0, "pass": 1}, "n_rows": 180, "hold_out": {"size": 0, "seed": 0, "iteration": 0}}, "n_bins": 32, "features": ["hours", "activity", "height"]}, "parts": [{"shard": {"name": "/proc/self/cwd/parts/0.csv", "url": "", "path": "/proc/self/cwd/parts/0.csv", "size": 1275, "version": "1275 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 0}, {"shard": {"name": "/proc/self/cwd/parts/1.csv", "url": "", "path": "/proc/self/cwd/parts/1.csv", "size": 1280, "version": "1280 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 60}, {"shard": {"name": "/proc/self/cwd/parts/2.csv", "url": "", "path": "/proc/self/cwd/parts/2.csv", "size": 1267, "version": "1267 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 120}]}	{"adrs": "1", "large data": "2"}	3	1	done	1	0	0	local-3a484c8e7948eac7@vm/21341-1	1798278516.885962	\N	\N	\N	\N
25	3	shards	train-parts-6df64c: round 3, count, shards 1-3	{"asked": {"kind": "count", "binning": {"dataset": {"reading": {"columns": {"names": ["hours", "activity", "height", "result"], "target": {"name": "result", "kind": "categories", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, "features": [{"name": "hours", "kind": "numbers", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "activity", "kind": "categories", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "height", "kind": "numbers", "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}], "decimal_mark": null, "exact_float32": false}, "hints": {"sheet": null, "header": null, "encoding": null, "decimal": null, "transpose": false, "known": [], "captions": {}, "wanted": null, "as_written": null, "most_rows": null, "exact_float32": false}}, "classes": ["fail", "pass"], "class_of": {"fail": 0, "pass": 1}, "n_rows": 180, "hold_out": {"size": 0, "seed": 0, "iteration": 0}}, "bins": [{"name": "hours", "cuts": [0.4, 0.7, 1.1, 1.5, 1.9, 2.1, 2.5, 2.8, 3.2, 3.5, 3.9, 4.2, 4.5, 4.8, 5.2, 5.3, 5.6, 6.0, 6.2, 6.5, 6.8, 7.0, 7.3, 7.8, 8.0, 8.3, 8.5, 8.7, 9.0, 9.3, 9.65], "categories": []}, {"name": "activity", "cuts": [], "categories": ["Club", "None", "TA", "Tutor"]}, {"name": "height", "cuts": [154.0, 157.17, 158.6, 160.6, 161.43, 162.45, 163.0, 163.575, 164.0, 165.0, 166.1, 166.8, 168.0, 168.7, 169.1, 169.6, 170.4, 171.34, 172.32, 173.0, 173.3, 173.82, 174.6, 175.7, 176.4, 177.4, 178.0, 179.3, 181.0, 183.0, 185.4], "categories": []}], "empty": [], "present": [0, 1], "unit": 1}, "levels": [[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1], [0, 33, 38, 71], [1, 1, 1], [1, 0, 1]], "splits": null}, "parts": [{"shard": {"name": "/proc/self/cwd/parts/0.csv", "url": "", "path": "/proc/self/cwd/parts/0.csv", "size": 1275, "version": "1275 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 0}, {"shard": {"name": "/proc/self/cwd/parts/1.csv", "url": "", "path": "/proc/self/cwd/parts/1.csv", "size": 1280, "version": "1280 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 60}, {"shard": {"name": "/proc/self/cwd/parts/2.csv", "url": "", "path": "/proc/self/cwd/parts/2.csv", "size": 1267, "version": "1267 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 120}]}	{"adrs": "1", "large data": "2"}	3	2	done	1	0	0	local-3a484c8e7948eac7@vm/21341-1	1798278517.480766	\N	\N	\N	\N
\.


--
-- Data for Name: workers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.workers (name, slots, offers, deadline) FROM stdin;
\.


--
-- Name: jobs_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.jobs_id_seq', 3, true);


--
-- Name: tasks_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.tasks_id_seq', 26, true);


--
-- Name: bdra_version bdra_version_pkc; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.bdra_version
    ADD CONSTRAINT bdra_version_pkc PRIMARY KEY (version_num);


--
-- Name: datasets datasets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.datasets
    ADD CONSTRAINT datasets_pkey PRIMARY KEY (digest);


--
-- Name: job_datasets job_datasets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.job_datasets
    ADD CONSTRAINT job_datasets_pkey PRIMARY KEY (job_id, digest);


--
-- Name: job_series job_series_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.job_series
    ADD CONSTRAINT job_series_pkey PRIMARY KEY (job_id, series);


--
-- Name: jobs jobs_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_name_key UNIQUE (name);


--
-- Name: jobs jobs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);


--
-- Name: results results_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (series, iteration);


--
-- Name: rounds rounds_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rounds
    ADD CONSTRAINT rounds_pkey PRIMARY KEY (job_id, round);


--
-- Name: tasks tasks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);


--
-- Name: workers workers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (name);


--
-- Name: ix_job_series_series; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_job_series_series ON public.job_series USING btree (series);


--
-- Name: tasks_by_job; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX tasks_by_job ON public.tasks USING btree (job_id, state, id);


--
-- Name: tasks_by_state; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX tasks_by_state ON public.tasks USING btree (state, deadline);


--
-- Name: job_datasets job_datasets_digest_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.job_datasets
    ADD CONSTRAINT job_datasets_digest_fkey FOREIGN KEY (digest) REFERENCES public.datasets(digest);


--
-- Name: job_datasets job_datasets_job_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.job_datasets
    ADD CONSTRAINT job_datasets_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;


--
-- Name: job_series job_series_job_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.job_series
    ADD CONSTRAINT job_series_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;


--
-- Name: rounds rounds_job_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rounds
    ADD CONSTRAINT rounds_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;


--
-- Name: tasks tasks_job_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--

\unrestrict 6qQTu4ZZhfQNLInipqA9UyvzRnbvuveZR0xKiQJUBDgAaesrGnkh42aQdOVoPPg

