--
-- PostgreSQL database dump
--

\restrict qFoQz704uxxVa7zKFNrOEbGn7UfEZDGY0ROC4ffrxF2O5gno6RoKWkUaJd2WjEz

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
-- Name: comparisons; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.comparisons (
    folder text NOT NULL,
    name text NOT NULL,
    job_id bigint,
    upload text NOT NULL,
    file text NOT NULL,
    fields json NOT NULL,
    expected integer NOT NULL,
    submitted_at double precision NOT NULL,
    state text NOT NULL,
    fault text NOT NULL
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
    submitted_at double precision NOT NULL,
    cancelled boolean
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
-- Name: later_pieces; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.later_pieces (
    digest text NOT NULL,
    number integer NOT NULL,
    content bytea NOT NULL
);


--
-- Name: models; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.models (
    series text NOT NULL,
    name text NOT NULL,
    file bytea NOT NULL
);


--
-- Name: output_pieces; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.output_pieces (
    id bigint NOT NULL,
    number integer NOT NULL,
    content bytea NOT NULL
);


--
-- Name: prediction_pieces; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.prediction_pieces (
    series text NOT NULL,
    iteration integer NOT NULL,
    number integer NOT NULL,
    content bytea NOT NULL
);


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
    scores bytea NOT NULL,
    libraries text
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
-- Name: score_pieces; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.score_pieces (
    series text NOT NULL,
    iteration integer NOT NULL,
    number integer NOT NULL,
    content bytea NOT NULL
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
-- Name: total_pieces; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.total_pieces (
    job_id bigint NOT NULL,
    round integer NOT NULL,
    number integer NOT NULL,
    content bytea NOT NULL
);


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
0005
\.


--
-- Data for Name: comparisons; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.comparisons (folder, name, job_id, upload, file, fields, expected, submitted_at, state, fault) FROM stdin;
\.


--
-- Data for Name: datasets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.datasets (digest, parquet) FROM stdin;
441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a	\\x504152311504152015224c1504150012000028b52ffd2010450000100100010032c0021506152215225c15a001150015a001151015061500121c1808010000000000000018080000000000000000160028080100000000000000180800000000000000001111000000a0010101030c1400118140841218040122150415800a15f0014c15a001150012000028b52ffd608001750300624a19101060be1b288aa2288ac655144591450aff8e1c376acc88f1a2c58a14274a8c08f1a1c3860c172a4c88f0a0c18204070a0c08f0d7b79777573717f7d6b69676563616f6d5b59575553515f5d4b49474543414f4d3b39373533313f3d2b29272523212f2714f540200030115061596011596015c15a001150015a001151015061500121c18084f0000000000000018080000000000000000160028084f00000000000000180800000000000000001111000000a0010107158080604028180e888462c168381e90886442a9582e988c66c3e9783ea09068442a994ea8946ac56ab95eb0986c46abd96eb89c6ec7ebf97ec0a070482c1a8fc8a472c96c3a9f150415d00715cc034c157a150012000028b52ffd60e800e5060014069a9999999999194005d93fc93f33204033224066181d1540cdcccccccccc2040003321d33ffc3f000810f31a401a180e24231b0ff61c081321220c1609170b02e9201f0321e3f8124020e03f104000ec170df119112314114066666666666612403a20b002a9ba6e3bb3cc7c9bcc92659f6fca6c22590633dfc2cc8ec66866918193cce66669be39b3952c93f3ad24b34596d1f916673666d9e45b999d25f9e6cc6664198dc03adff2cc16b20ccdb765b69725f93699918503cb6c90c5566240c3ab18e764b7097463e4f19c63d30964bc1b68038ccf6cc38a0315061582011582015c15a001150015a001151015061500121c1808000000000000244018080000000000000080160028080000000000002440180800000000000000801111000000a00101061540200c44611c48a22c4c73380cf2404d244d54655dd88465dac675de0786e24896d96752279aaa2b5bb6ee6bc2b13cd38f2427b57d8378aeef9495f31504153e15504c1508150012000028b52ffd201ff9000004000000436c7562040000004e6f6e65020000005441050000005475746f721506154215425c15a001151215a0011510151a1500121c361228055475746f721804436c7562111100000011fefdfbf7efdfbf7f100103fe02135732a90fbe0ffce137c57c69cba21b8c470b150415d00915c6064c159a01150012000028b52ffd606801cd0c000612463b302555072ef2b121dbc71800837f9202c08e3a5b6cdc003a76bd8ee4a8a0aae7726b6036a5c49fc19756d82c2827b4e625c0c70eafaa8a2232250133003600350076bb4e19ae2affffcf0dc23890acd8114ed16e105c4956a8991e3b8668b72b00bf04ff43995d2ae2b7db758a963fa2cc2e1505979dc561fc514ccf0a2f1844126aa6c7c00f52d298202b8c4be18f19c771a4615ff1100e242b8cdbc0b342edc47dd027d729da8dfd23de09f5806e5309544deef07ddf57c25e47285abac23f14455114f7e93b2a8c0349ee4f435de8caec526e1c90acb00d7613bfb42bb3dca3ed3a45cbb52694d039dec92eed4a7e8f994af0427a1b17bf6971c0055a402dc8a8a34bbbd2c34e01bcc72d383c9ae959218714443e0133203042e34ce90d9303cf0f0c062e28dfc1c035b3d9cd6276e042996d31daf668a3b398f5c0c334f01ab86c99ed466fca6cc9682b465b7c160be55b3adfae994d71b441438c66dc079b93dbc859068d3b26e33de34cce389acc5616bb8177065a60e096aff908c3a3cf6e200c66653b38cb7cbeb779d98d9013cdeeba7815061596011596015c15a001150015a001151015061500121c180833333333334b674018083d0ad7a3708d62401600280833333333334b674018083d0ad7a3708d62401111000000a0010107158080604028180e888462c168381e90886442a9582e988c66c3e9783ea09068442a994ea8946ac56ab95eb0986c46abd930375c4eb7e3f51837df0f18140e8945e31199542e991504196c35001806736368656d61150a0015042502180130001504250218013100150a250218013200150c250218013325004c1c000000150a25021801340016a001191c195c26001c1504193500061019180130150c16a00116ea0116ec01264626081c180801000000000000001808000000000000000016002808010000000000000018080000000000000000111100192c15041500150200150015101502003c2906192600a00100000026001c1504193500061019180131150c16a00116c80c16b80426860426f4011c18084f0000000000000018080000000000000000160028084f0000000000000018080000000000000000111100192c15041500150200150015101502003c2906192600a00100000026001c150a193500061019180132150c16a00116820a16fe0526980a26ac061c180800000000000024401808000000000000008016002808000000000000244018080000000000000080111100192c15041500150200150015101502003c2906192600a00100000026001c150c193500061019180133150c16a00116f20116840226960d26aa0c1c361228055475746f721804436c7562111100192c15041500150200150015101502003c16a60419061926128e0100000026001c150a193500061019180134150c16a00116980c168e0926961526ae0e1c180833333333334b674018083d0ad7a3708d62401600280833333333334b674018083d0ad7a3708d6240111100192c15041500150200150015101502003c2906192600a00100000016be2616a001260816b41700192c18046264726118f8017b22636c6173736573223a205b226661696c222c202270617373225d2c2022636f737473223a205b5d2c2022706f736974697665223a206e756c6c2c2022746f70223a206e756c6c2c20226665617475726573223a205b22686f757273222c20226163746976697479222c2022686569676874225d2c202266697865645f746573745f726f7773223a20302c2022636f756e746564223a206e756c6c2c2022726f775f776f727468223a20312e302c202272756c6573223a207b226d6f6e6f746f6e65223a207b7d2c2022707269636573223a207b7d2c20227265717569726564223a205b5d7d2c202274696d6564223a2066616c73657d00180c4152524f573a736368656d6118f8062f2f2f2f2f35414341414151414141414141414b414134414267414641416741436741414141414242414151414141414141414b414177414141414541416741436741414144414241414145414141414151414141417741414141494141774142414149414167414141414941514141424141414150674141414237496d4e7359584e7a5a584d694f694262496d5a68615777694c4341696347467a63794a644c4341695932397a64484d694f69426258537767496e427663326c3061585a6c496a6f67626e567362437767496e527663434936494735316247777349434a6d5a57463064584a6c637949364946736961473931636e4d694c43416959574e3061585a7064486b694c434169614756705a326830496c307349434a6d6158686c5a4639305a584e3058334a7664334d694f6941774c43416959323931626e526c5a434936494735316247777349434a796233646664323979644767694f6941784c6a417349434a796457786c63794936494873696257397562335276626d55694f69423766537767496e427961574e6c63794936494874394c434169636d567864576c795a5751694f6942625858307349434a306157316c5a43493649475a6862484e6c665141414141414541414141596d52795951414141414146414141412f414141414c77414141434d4141414151414141414151414141416f2f2f2f2f41414142417841414141415541414141424141414141414141414142414141414e41414141494c2f2f2f384141414941454141594141674142674148414177414541415541424141414141414141455546414141414467414141416341414141424141414141414141414142414141414d77414141416741434141414141514143414141414151414141426b2f2f2f2f4141414141516741414141454141514142414141414b6a2f2f2f38414141454445414141414267414141414541414141414141414141454141414179414159414341414741415941414141414141494131502f2f2f7741414151495141414141464141414141514141414141414141414151414141444541414144452f2f2f2f4141414141554141414141514142514143414147414163414441414141424141454141414141414141514951414141414841414141415141414141414141414141514141414441414141414941417741434141484141674141414141414141425141414141413d3d001820706172717565742d6370702d6172726f772076657273696f6e2032372e302e30195c1c00001c00001c00001c00001c0000000207000050415231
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
1	7fc38af6b3b2053c94ff96d7b2a814ef	6	1
1	0328ef5d3ec49b5603d9328d25dab324	6	1
1	38bef55a83fe5583e79c8f933a2d3f8a	6	1
1	d82198ac0ec7341539c9f70ee7e61da4	6	1
2	59d8239a49b0255094ed721c450dd65d	8	1
2	d5102bb0bf3d7bc52d393978166d429e	8	1
2	067c269d3cca0e0a4604f72f093445fe	8	1
2	e8eeed317084a817139e58d3cad525e6	8	1
\.


--
-- Data for Name: jobs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.jobs (id, name, kind, owner, spec, needs, submitted_at, cancelled) FROM stdin;
1	s	sweep	analyst	{"name": "s", "seed": 0, "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "datasets": [{"name": "students", "digest": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "rows": 80, "features": ["hours", "activity", "height"], "width": 6, "extra": 0, "terms": 0, "classes": {"fail": 15, "pass": 65}, "unit": "", "splits": 6, "test_rows": 8, "fixed_test": false, "group": null, "groups": null, "time": null, "cuts": [], "weight": null, "class_weights": [], "effective_share": 1.0, "costs": [], "top": null, "rules": {"monotone": {}, "prices": {}, "required": []}, "guess_error": null, "warnings": [], "checks": [], "published": {}}], "methods": [{"preprocessor": {"entry": "adrs", "point": {}}, "model": {"entry": "ann", "point": {}}, "pipelines": [{"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "ann", "params": {"epochs": 100}}, "search": {}, "metric": null}], "configs": [{}], "rung": null, "joined": 0}, {"preprocessor": {"entry": "pca", "point": {}}, "model": {"entry": "ann", "point": {}}, "pipelines": [{"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "ann", "params": {"epochs": 100}}, "search": {}, "metric": null}], "configs": [{}], "rung": null, "joined": 0}, {"preprocessor": {"entry": "adrs", "point": {}}, "model": {"entry": "adrs", "point": {}}, "pipelines": [{"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "adrs", "params": {}}, "search": {}, "metric": null}], "configs": [{}], "rung": null, "joined": 0}, {"preprocessor": {"entry": "pca", "point": {}}, "model": {"entry": "adrs", "point": {}}, "pipelines": [{"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "adrs", "params": {}}, "search": {}, "metric": null}], "configs": [{}], "rung": null, "joined": 0}], "versions": {"trial": "2", "adrs": "2", "ann": "1", "pca": "1"}, "metric": null, "choice": null, "skipped": []}	["{\\"adrs\\": \\"2\\", \\"ann\\": \\"1\\", \\"pca\\": \\"1\\", \\"trial\\": \\"2\\"}", "{\\"adrs\\": \\"2\\", \\"ann\\": \\"1\\", \\"trial\\": \\"2\\"}"]	1798705594.367911	\N
2	unfinished	sweep	analyst	{"name": "unfinished", "seed": 0, "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "datasets": [{"name": "students", "digest": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "rows": 80, "features": ["hours", "activity", "height"], "width": 6, "extra": 0, "terms": 0, "classes": {"fail": 15, "pass": 65}, "unit": "", "splits": 8, "test_rows": 8, "fixed_test": false, "group": null, "groups": null, "time": null, "cuts": [], "weight": null, "class_weights": [], "effective_share": 1.0, "costs": [], "top": null, "rules": {"monotone": {}, "prices": {}, "required": []}, "guess_error": null, "warnings": [], "checks": [], "published": {}}], "methods": [{"preprocessor": {"entry": "adrs", "point": {}}, "model": {"entry": "adrs", "point": {}}, "pipelines": [{"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "adrs", "params": {"bins": 8}}, "search": {}, "metric": null}], "configs": [{}], "rung": null, "joined": 0}, {"preprocessor": {"entry": "pca", "point": {}}, "model": {"entry": "adrs", "point": {}}, "pipelines": [{"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "adrs", "params": {"bins": 8}}, "search": {}, "metric": null}], "configs": [{}], "rung": null, "joined": 0}, {"preprocessor": {"entry": "adrs", "point": {}}, "model": {"entry": "Nearest", "point": {}}, "pipelines": [{"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "nearest.Nearest", "params": {}, "raw": false}, "search": {}, "metric": null}], "configs": [{}], "rung": null, "joined": 0}, {"preprocessor": {"entry": "pca", "point": {}}, "model": {"entry": "Nearest", "point": {}}, "pipelines": [{"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "nearest.Nearest", "params": {}, "raw": false}, "search": {}, "metric": null}], "configs": [{}], "rung": null, "joined": 0}], "versions": {"trial": "2", "adrs": "2", "pca": "1", "nearest package": "source 0652323af363"}, "metric": null, "choice": null, "skipped": []}	["{\\"adrs\\": \\"2\\", \\"nearest package\\": \\"source 0652323af363\\", \\"trial\\": \\"2\\"}", "{\\"adrs\\": \\"2\\", \\"pca\\": \\"1\\", \\"trial\\": \\"2\\"}", "{\\"adrs\\": \\"2\\", \\"trial\\": \\"2\\"}", "{\\"nearest package\\": \\"source 0652323af363\\", \\"pca\\": \\"1\\", \\"trial\\": \\"2\\"}"]	1798705616.887612	\N
3	train-parts-8c8088	fit	analyst	{"about": [{"columns": {"names": ["hours", "activity", "height", "result"], "target": {"name": "result", "kind": "categories"}, "features": [{"name": "hours", "kind": "numbers"}, {"name": "activity", "kind": "categories"}, {"name": "height", "kind": "numbers"}]}, "hints": {}}, "3de6367bfa4ddee3975eaf4a5d144f401e501a6b8c3632dd6de60ad13dfc6aa0", {"name": "none+adrs", "preprocessor": {"kind": "none", "params": {}}, "learner": {"kind": "adrs", "params": {}}, "search": {}}, {"large data": "4"}], "versions": {"trial": "2", "none": "1", "adrs": "2", "large data": "4"}}	["{\\"adrs\\": \\"2\\", \\"large data\\": \\"4\\", \\"none\\": \\"1\\", \\"trial\\": \\"2\\"}"]	1798705622.459813	\N
\.


--
-- Data for Name: later_pieces; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.later_pieces (digest, number, content) FROM stdin;
\.


--
-- Data for Name: models; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.models (series, name, file) FROM stdin;
38bef55a83fe5583e79c8f933a2d3f8a	ADRS on the training part of 0	\\x7b22666f726d6174223a2022626472612d636c6173736966696572222c202276657273696f6e223a20342c20226d6574686f64223a20226e6f6e652b61647273222c2022746172676574223a202274686520636c617373222c2022636c6173736573223a205b226661696c222c202270617373225d2c2022636c6173735f726f7773223a205b31342c2035385d2c2022636f737473223a205b5d2c2022636f6c756d6e73223a205b22686f757273222c20226163746976697479222c2022686569676874222c202274686520636c617373225d2c2022736368656d61223a207b22636f6c756d6e73223a207b7d7d2c2022706172616d6574657273223a207b2262696e73223a20226175746f222c20226d697373696e67223a202270736575646f2d62696e222c2022646972656374696f6e223a2022666f7277617264222c2022746563686e69717565223a202277696e64696e67222c2022637269746572696f6e223a202265766964656e6365222c20227072696f7273223a20226f62736572766564222c20226d61785f63656c6c73223a206e756c6c7d2c2022696e70757473223a205b7b226e616d65223a2022686f757273222c20226e756d65726963223a20747275652c202263617465676f72696573223a205b5d2c2022737072656164223a207b2263757473223a205b302e302c20302e382c20322e302c20332e312c20332e392c20352e302c20362e312c20362e372c20382e312c20392e332c2031302e305d2c202263617465676f72696573223a205b5d2c2022726f7773223a205b302c20312c20362c20312c20352c20322c20362c20312c20352c20322c20362c20312c20362c20312c20362c20322c20352c20312c20362c20322c20352c20322c20302c20305d7d7d2c207b226e616d65223a20226163746976697479222c20226e756d65726963223a2066616c73652c202263617465676f72696573223a205b22436c7562222c20224e6f6e65222c20225441222c20225475746f72225d2c2022737072656164223a207b2263757473223a205b5d2c202263617465676f72696573223a205b225475746f72222c2022436c7562222c20225441222c20224e6f6e65225d2c2022726f7773223a205b32302c2031372c2031352c2031322c20302c20385d7d7d5d2c20227374657073223a205b5d2c20226d6f64656c223a207b226b696e64223a20227461626c65222c202262795f65766964656e6365223a20747275652c2022657175616c5f7072696f7273223a2066616c73652c20227365617263685f6572726f72223a20302e30373133383539303230333130363333322c20226665617475726573223a205b7b226e616d65223a2022686f757273222c202263757473223a205b352e325d2c202263617465676f72696573223a205b5d2c20226c6576656c73223a205b302c20312c202d315d7d2c207b226e616d65223a20226163746976697479222c202263757473223a205b5d2c202263617465676f72696573223a205b22436c7562222c20224e6f6e65222c20225441222c20225475746f72225d2c20226c6576656c73223a205b302c20302c20312c20312c20305d7d5d2c202263656c6c73223a205b7b226c6576656c73223a205b302c20305d2c2022726f7773223a205b31342e302c20322e305d7d2c207b226c6576656c73223a205b302c20315d2c2022726f7773223a205b302e302c2032302e305d7d2c207b226c6576656c73223a205b312c20305d2c2022726f7773223a205b302e302c2032312e305d7d2c207b226c6576656c73223a205b312c20315d2c2022726f7773223a205b302e302c2031352e305d7d5d2c20227472757374223a20302e373830393535373339303637363935372c2022706f6f6c6564223a20747275652c202272756c6573223a205b5b5b305d2c205b305d5d2c205b5b305d2c205b315d5d2c205b5b315d2c205b302c20315d5d5d7d7d0a
\.


--
-- Data for Name: output_pieces; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.output_pieces (id, number, content) FROM stdin;
\.


--
-- Data for Name: prediction_pieces; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.prediction_pieces (series, iteration, number, content) FROM stdin;
\.


--
-- Data for Name: results; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.results (series, iteration, n_train, n_test, error, n_features, epochs, diverged, preprocess_seconds, train_seconds, backend, device, version, kept, measures, predictions, scores, libraries) FROM stdin;
38bef55a83fe5583e79c8f933a2d3f8a	0	72	8	0.125	2	\N	f	0.006660419999207079	0.005513619000339531	numpy	cpu	0.2.0	["hours", "activity"]	{"cells": 4}	\\x01000100010000000100010001000000	\\x5e27163bd9697f3f5e27163bd9697f3f5e27163bd9697f3f678f443f65c26d3e5e27163bd9697f3f2e4b873b6af17e3f5e27163bd9697f3f678f443f65c26d3e	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
38bef55a83fe5583e79c8f933a2d3f8a	1	72	8	0	2	\N	f	0.0054811180007163784	0.004641804001039418	numpy	cpu	0.2.0	["hours", "activity"]	{"cells": 4}	\\x01000100000001000100010001000100	\\xc0c99d3b6dc47e3f43a2083b5e777f3fb8f2443f1f356c3ec0c99d3b6dc47e3f43a2083b5e777f3f43a2083b5e777f3fc0c99d3b6dc47e3f43a2083b5e777f3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
7fc38af6b3b2053c94ff96d7b2a814ef	0	72	8	0	2	100	f	0.006660419999207079	0.00817518100120651	kernel	cpu	0.2.0	["hours", "activity"]	{}	\\x01000100010000000100010001000100	\\xbd38783c1d1f7c3f3e8a693d5c67713fad613e3b9e417f3f5fd7123f4151da3ee47ff53950e17f3fe70e4a3e467c4d3f11c1893e771f3b3f97d5163e9a4a5a3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
7fc38af6b3b2053c94ff96d7b2a814ef	1	72	8	0	2	100	f	0.0054811180007163784	0.006522431000121287	kernel	cpu	0.2.0	["hours", "activity"]	{}	\\x01000100000001000100010001000100	\\x8510323edf7b533f472bed3ca696783f4d4e663f998dcd3ddcbef23d25a8613f1df2953b1cd47e3fa0fb133b046c7f3f37ae533d1dc5723f38d7873e64143c3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
38bef55a83fe5583e79c8f933a2d3f8a	2	72	8	0	2	\N	f	0.006480762999672152	0.005125079000208643	numpy	cpu	0.2.0	["hours", "activity"]	{"cells": 4}	\\x01000100000001000100010001000100	\\xfee3233b1c5c7f3ffee3233b1c5c7f3f287f323fb1019b3efee3233b1c5c7f3ffee3233b1c5c7f3ffee3233b1c5c7f3f38c8a63b70b27e3f38c8a63b70b27e3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
38bef55a83fe5583e79c8f933a2d3f8a	3	72	8	0	2	\N	f	0.006166010999550053	0.0055111539995778	numpy	cpu	0.2.0	["hours", "activity"]	{"cells": 4}	\\x01000100010000000100000001000100	\\x80cb9c3b69c67e3f80cb9c3b69c67e3f0553113bad6e7f3f8b323e3fea9a833e0553113bad6e7f3f8b323e3fea9a833e0553113bad6e7f3f0553113bad6e7f3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
7fc38af6b3b2053c94ff96d7b2a814ef	2	72	8	0.125	2	100	f	0.006480762999672152	0.006833121999079594	kernel	cpu	0.2.0	["hours", "activity"]	{}	\\x01000100010001000100010001000100	\\x7328d33baf597e3f06b9813c38f27b3fe4d3d03d83e5653f994fdc3b61477e3f4326b73cce467a3f4326b73cce467a3f466e2e3e6f64543f48699a3acbb27f3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
7fc38af6b3b2053c94ff96d7b2a814ef	3	72	8	0	2	100	f	0.006166010999550053	0.009529489000669855	kernel	cpu	0.2.0	["hours", "activity"]	{}	\\x01000100010000000100000001000100	\\x92f8293edb81553f738cb33d728e693f37b1cc3c769a793fdeda633f1329e13d8a6f023c42f67d3f9a254b3f9869533e015cea3c20ad783fbfbaae37a3fe7f3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
0328ef5d3ec49b5603d9328d25dab324	2	72	8	0.125	5	100	f	0.006165300000247953	0.002286185998855217	kernel	cpu	0.2.0	null	{"variance": 1.0, "divergence": 4.7087321238901676e-18}	\\x01000100010001000100010001000100	\\xec4fa436aeff7f3fbe6b8939d3ee7f3f44a9053eaf955e3fb93dca38aef97f3feee3cb3a0e9a7f3f1b4b983b6acf7e3f5ead793ea894413f76340a3ee3725d3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
0328ef5d3ec49b5603d9328d25dab324	3	72	8	0	5	100	f	0.006423895999432716	0.002437830000417307	kernel	cpu	0.2.0	null	{"variance": 0.9999999999999998, "divergence": 0.0}	\\x01000100010000000100000001000100	\\xf4ac4b3ec3144d3f81b84b3ee0114d3f5715323eaa7a533f0f82413fc4f7793e3090113ef49b5b3f4c73253f6819b53e65f0a93c7db07a3f58638036c0ff7f3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
d82198ac0ec7341539c9f70ee7e61da4	2	72	8	0.125	5	\N	f	0.006165300000247953	0.004957206000653969	numpy	cpu	0.2.0	null	{"variance": 1.0, "divergence": 4.7087321238901676e-18, "cells": 4}	\\x01000100010001000100010001000100	\\x531c073eeb385e3f531c073eeb385e3f531c073eeb385e3f531c073eeb385e3f531c073eeb385e3f531c073eeb385e3f531c073eeb385e3f531c073eeb385e3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
d82198ac0ec7341539c9f70ee7e61da4	3	72	8	0.125	5	\N	f	0.006423895999432716	0.0033058290000553825	numpy	cpu	0.2.0	null	{"variance": 0.9999999999999998, "divergence": 0.0, "cells": 3}	\\x01000100010000000100010001000100	\\x3033413e34b34f3f55448e3cdd8d7b3f3033413e34b34f3f4be4373f6a37903e3033413e34b34f3f3033413e34b34f3f3033413e34b34f3f55448e3cdd8d7b3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
38bef55a83fe5583e79c8f933a2d3f8a	4	72	8	0	2	\N	f	0.004366718999335717	0.003734263000296778	numpy	cpu	0.2.0	["hours", "activity"]	{"cells": 4}	\\x00000100010001000100010000000100	\\x78592b3f114da93ef4ad263b52597f3f5359ba3b4d8b7e3ff4ad263b52597f3f5359ba3b4d8b7e3ff4ad263b52597f3f78592b3f114da93e5359ba3b4d8b7e3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
38bef55a83fe5583e79c8f933a2d3f8a	5	72	8	0	2	\N	f	0.0043324840007699095	0.003659020999293716	numpy	cpu	0.2.0	["hours", "activity"]	{"cells": 4}	\\x01000100010000000100010001000000	\\xae45ad3b75a57e3fa0602e3b9f517f3fa0602e3b9f517f3f9d2d2b3fc6a4a93eae45ad3b75a57e3fa0602e3b9f517f3fae45ad3b75a57e3f9d2d2b3fc6a4a93e	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
7fc38af6b3b2053c94ff96d7b2a814ef	4	72	8	0.125	2	100	f	0.004366718999335717	0.0048052000001916895	kernel	cpu	0.2.0	["hours", "activity"]	{}	\\x00000100010001000100010001000100	\\xb7ff7f3fd5509136daf1d03e1387173ff4487a3ec36d413fdaf1d03e1387173fb416913ea674373f1060173ba0687f3f1b06853ccfd77b3f1b929c3ef2b6313f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
7fc38af6b3b2053c94ff96d7b2a814ef	5	72	8	0.25	2	100	f	0.0043324840007699095	0.005420562999461254	kernel	cpu	0.2.0	["hours", "activity"]	{}	\\x01000100010001000100010001000100	\\xcfe0333ecc07533f7a7bd33759fe7f3f42e2a33edf0e2e3f7d8cf93ec239033f49e1043eaec75e3ff721cd3dc15b663f645c023ee7685f3f5a86e53ed33c0d3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
0328ef5d3ec49b5603d9328d25dab324	4	72	8	0.125	5	100	f	0.006627296000260685	0.0023446850000254926	kernel	cpu	0.2.0	null	{"variance": 1.0, "divergence": 0.0}	\\x00000100010001000100010001000100	\\xdb3b7c3f2109713c3e4de93e61590b3ffaf5813e03053f3fcfd8c53e99131d3f57ed8f3e5509383f40a02b3dfc45753f13ada03d5eea6b3f8e88833eb93b3e3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
0328ef5d3ec49b5603d9328d25dab324	5	72	8	0.125	5	100	f	0.0068946179999329615	0.002181459999519575	kernel	cpu	0.2.0	null	{"variance": 0.9999999999999999, "divergence": 3.0432296324557224e-17}	\\x01000100010000000100010001000100	\\x8601663e9e7f463fdaa01836daff7f3f6d16af3eca74283fef5f003f2240ff3ee3ebaa3d84a26a3f94bd003e9bd05f3fbd51fa3dc8b5603f9584df3eb63d103f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
d82198ac0ec7341539c9f70ee7e61da4	4	72	8	0.125	5	\N	f	0.006627296000260685	0.004157334999945306	numpy	cpu	0.2.0	null	{"variance": 1.0, "divergence": 0.0, "cells": 4}	\\x00000100010001000100010001000100	\\x381f033f90c1f93ecf00453eccbf4e3fcf00453eccbf4e3fdd1d4f3d220e733fcf00453eccbf4e3fdd1d4f3d220e733fcf00453eccbf4e3fcf00453eccbf4e3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
d82198ac0ec7341539c9f70ee7e61da4	5	72	8	0.25	5	\N	f	0.0068946179999329615	0.004385072999866679	numpy	cpu	0.2.0	null	{"variance": 0.9999999999999999, "divergence": 3.0432296324557224e-17, "cells": 4}	\\x01000100010001000100010001000100	\\xa456673e572a463f34b16d3ded24713fa456673e572a463fa456673e572a463f34b16d3ded24713fa456673e572a463f34b16d3ded24713fa456673e572a463f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
0328ef5d3ec49b5603d9328d25dab324	0	72	8	0.125	5	100	f	0.007393083000351908	0.0024020649998419685	kernel	cpu	0.2.0	null	{"variance": 1.0, "divergence": 0.0}	\\x01000100010001000100010001000100	\\xd931c83ae79b7f3f0c62603ddff9713fd3b53e35f4ff7f3f6d22f13ec96e073f0959b03ddff4693f539f6e3e2b58443fb154a23ea7d52e3f81b7613d88e4713f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
0328ef5d3ec49b5603d9328d25dab324	1	72	8	0	5	100	f	0.008553117999326787	0.0026558389990896103	kernel	cpu	0.2.0	null	{"variance": 1.0000000000000002, "divergence": 0.0}	\\x01000100000001000100010001000100	\\xfc1d5f3e8138483f188a293d5e67753f47486a3fc9bdad3d65f10e3ea7435c3f357e1a3d1d58763ff7a60f34feff7f3f64804c3ee7df4c3f84648a3ebecd3a3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
d82198ac0ec7341539c9f70ee7e61da4	0	72	8	0.125	5	\N	f	0.007393083000351908	0.004694812999332498	numpy	cpu	0.2.0	null	{"variance": 1.0, "divergence": 0.0, "cells": 3}	\\x01000100010001000100010001000100	\\x1aea4f3d5e01733f5fdc5a3ee848493f1aea4f3d5e01733f5fdc5a3ee848493f5fdc5a3ee848493f5fdc5a3ee848493f5fdc5a3ee848493f1aea4f3d5e01733f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
d82198ac0ec7341539c9f70ee7e61da4	1	72	8	0.125	5	\N	f	0.008553117999326787	0.004314600000725477	numpy	cpu	0.2.0	null	{"variance": 1.0000000000000002, "divergence": 0.0, "cells": 4}	\\x01000100000001000000010001000100	\\xd70a393e4abd513fd70a393e4abd513f381f033f90c1f93e3f3e8d3d38586e3f381f033f90c1f93e3f3e8d3d38586e3f3f3e8d3d38586e3fd70a393e4abd513f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
59d8239a49b0255094ed721c450dd65d	0	72	8	0.125	2	\N	f	0.0038033220007491764	0.0034929099992950796	numpy	cpu	0.2.0	["hours", "activity"]	{"cells": 4}	\\x01000100010000000100010001000000	\\x683ada3ae3927f3f683ada3ae3927f3f683ada3ae3927f3f0c0e4d3fcec74b3e683ada3ae3927f3f1fa4473b5c387f3f683ada3ae3927f3f0c0e4d3fcec74b3e	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
59d8239a49b0255094ed721c450dd65d	1	72	8	0	2	\N	f	0.005021565999413724	0.003944386000512168	numpy	cpu	0.2.0	["hours", "activity"]	{"cells": 4}	\\x01000100000001000100010001000100	\\x3cb5643b4b1b7f3f93eaee3a8b887f3f55db3c3f5549863e3cb5643b4b1b7f3f93eaee3a8b887f3f93eaee3a8b887f3f3cb5643b4b1b7f3f93eaee3a8b887f3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
d5102bb0bf3d7bc52d393978166d429e	0	72	8	0.375	5	\N	f	0.006435127999793622	0.0040289449998454074	numpy	cpu	0.2.0	null	{"variance": 1.0, "divergence": 0.0, "cells": 6}	\\x01000100010001000000010000000100	\\x37ba253d5da4753f0393113e3f9b5b3f37ba253d5da4753f37ba253d5da4753f381f033f90c1f93e0393113e3f9b5b3f381f033f90c1f93e37ba253d5da4753f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
d5102bb0bf3d7bc52d393978166d429e	1	72	8	0	5	\N	f	0.0054601679994448205	0.007137804999729269	numpy	cpu	0.2.0	null	{"variance": 1.0000000000000002, "divergence": 0.0, "cells": 24}	\\x01000100000001000100010001000100	\\x22800c3ef7df5c3f22800c3ef7df5c3f381f033f90c1f93e82dab53db044693f644d503ea7ec4b3f22800c3ef7df5c3f22800c3ef7df5c3f22800c3ef7df5c3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
067c269d3cca0e0a4604f72f093445fe	0	72	8	0.125	2	\N	f	0.00893772900053591	0.003641297999820381	numpy	cpu	0.2.0	["hours", "activity"]	{}	\\x01000100010000000100000001000100	\\x000000000000803f000000000000803f000000000000803f0000803f00000000000000000000803f0000803f00000000000000000000803f000000000000803f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
067c269d3cca0e0a4604f72f093445fe	1	72	8	0.375	2	\N	f	0.0035623199992187438	0.0032075359995360486	numpy	cpu	0.2.0	["hours", "activity"]	{}	\\x00000100000000000100010000000100	\\x0000803f00000000000000000000803f0000803f000000000000803f00000000000000000000803f000000000000803f0000803f00000000000000000000803f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
e8eeed317084a817139e58d3cad525e6	0	72	8	0.25	5	\N	f	0.008801484999821696	0.001111874999878637	numpy	cpu	0.2.0	null	{"variance": 1.0, "divergence": 0.0}	\\x01000100010000000000010000000100	\\x000000000000803f000000000000803f000000000000803f0000803f000000000000803f00000000000000000000803f0000803f00000000000000000000803f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
e8eeed317084a817139e58d3cad525e6	1	72	8	0.125	5	\N	f	0.0075142280002182815	0.0012176629998066346	numpy	cpu	0.2.0	null	{"variance": 1.0000000000000002, "divergence": 0.0}	\\x01000100000001000100010001000000	\\x000000000000803f000000000000803f0000803f00000000000000000000803f000000000000803f000000000000803f000000000000803f0000803f00000000	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
59d8239a49b0255094ed721c450dd65d	2	72	8	0	2	\N	f	0.005648762000419083	0.0037737769989689696	numpy	cpu	0.2.0	["hours", "activity"]	{"cells": 4}	\\x01000100000001000100010001000100	\\xcbe1e33a0f8e7f3fcbe1e33a0f8e7f3fd4913c3f57dc863ecbe1e33a0f8e7f3fcbe1e33a0f8e7f3fcbe1e33a0f8e7f3fa2bf6f3b40107f3fa2bf6f3b40107f3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
59d8239a49b0255094ed721c450dd65d	3	72	8	0	2	\N	f	0.007529658000748896	0.006414007000785205	numpy	cpu	0.2.0	["hours", "activity"]	{"cells": 4}	\\x01000100010000000100000001000100	\\xb43d623bc21d7f3fb43d623bc21d7f3fe89bfa3ab2827f3f066f363ff521933ee89bfa3ab2827f3f066f363ff521933ee89bfa3ab2827f3fe89bfa3ab2827f3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
d5102bb0bf3d7bc52d393978166d429e	2	72	8	0.125	5	\N	f	0.008108695999908377	0.005953883999609388	numpy	cpu	0.2.0	null	{"variance": 1.0, "divergence": 4.7087321238901676e-18, "cells": 6}	\\x01000100010001000100010001000100	\\x4cd5863c56c97b3f4045393eb0ae513f4045393eb0ae513f4cd5863c56c97b3f4045393eb0ae513f4cd5863c56c97b3f4045393eb0ae513f4cd5863c56c97b3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
d5102bb0bf3d7bc52d393978166d429e	3	72	8	0.125	5	\N	f	0.007645596999282134	0.006304852999164723	numpy	cpu	0.2.0	null	{"variance": 0.9999999999999998, "divergence": 0.0, "cells": 8}	\\x01000100010000000100010001000100	\\xb6b3883d89e96e3fb6b3883d89e96e3fb6b3883d89e96e3f00f71c3f0012c63ed3e1953dc6436d3fd3e1953dc6436d3fb6b3883d89e96e3fb6b3883d89e96e3f	Python 3.11.7, numpy 2.4.6, scipy 1.17.1, pandas 3.1.2, scikit-learn 1.9.1, numba 0.68.1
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
-- Data for Name: score_pieces; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.score_pieces (series, iteration, number, content) FROM stdin;
\.


--
-- Data for Name: tasks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.tasks (id, job_id, kind, label, spec, needs, seconds, round, state, attempt, failures, progress, worker, deadline, cause, failed_on, output, refusal) FROM stdin;
1	1	sweep	s: students, adrs+ann,adrs, iterations 0-1	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"7fc38af6b3b2053c94ff96d7b2a814ef": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "ann", "params": {"epochs": 100}}, "search": {}, "metric": null}, "38bef55a83fe5583e79c8f933a2d3f8a": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "adrs", "params": {}}, "search": {}, "metric": null}}, "iterations": [0, 1], "rows": null}	{"adrs": "2", "ann": "1", "trial": "2"}	0.02990064	0	done	1	0	0	local-c71ec4df12e95c7f@vm/12653-1	1798705656.068161	\N	\N	\N	\N
3	1	sweep	s: students, adrs+ann,adrs, iterations 2-3	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"7fc38af6b3b2053c94ff96d7b2a814ef": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "ann", "params": {"epochs": 100}}, "search": {}, "metric": null}, "38bef55a83fe5583e79c8f933a2d3f8a": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "adrs", "params": {}}, "search": {}, "metric": null}}, "iterations": [2, 3], "rows": null}	{"adrs": "2", "ann": "1", "trial": "2"}	0.02990064	0	done	1	0	0	local-c71ec4df12e95c7f@vm/12653-1	1798705657.493456	\N	\N	\N	\N
4	1	sweep	s: students, pca+ann,adrs, iterations 2-3	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"0328ef5d3ec49b5603d9328d25dab324": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "ann", "params": {"epochs": 100}}, "search": {}, "metric": null}, "d82198ac0ec7341539c9f70ee7e61da4": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "adrs", "params": {}}, "search": {}, "metric": null}}, "iterations": [2, 3], "rows": null}	{"adrs": "2", "ann": "1", "pca": "1", "trial": "2"}	0.024057958400000003	0	done	1	0	0	local-c71ec4df12e95c7f@vm/12653-1	1798705657.549101	\N	\N	\N	\N
5	1	sweep	s: students, adrs+ann,adrs, iterations 4-5	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"7fc38af6b3b2053c94ff96d7b2a814ef": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "ann", "params": {"epochs": 100}}, "search": {}, "metric": null}, "38bef55a83fe5583e79c8f933a2d3f8a": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "adrs", "params": {}}, "search": {}, "metric": null}}, "iterations": [4, 5], "rows": null}	{"adrs": "2", "ann": "1", "trial": "2"}	0.02990064	0	done	1	0	0	local-c71ec4df12e95c7f@vm/12653-1	1798705659.032266	\N	\N	\N	\N
6	1	sweep	s: students, pca+ann,adrs, iterations 4-5	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"0328ef5d3ec49b5603d9328d25dab324": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "ann", "params": {"epochs": 100}}, "search": {}, "metric": null}, "d82198ac0ec7341539c9f70ee7e61da4": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "adrs", "params": {}}, "search": {}, "metric": null}}, "iterations": [4, 5], "rows": null}	{"adrs": "2", "ann": "1", "pca": "1", "trial": "2"}	0.024057958400000003	0	done	1	0	0	local-c71ec4df12e95c7f@vm/12653-1	1798705659.068772	\N	\N	\N	\N
2	1	sweep	s: students, pca+ann,adrs, iterations 0-1	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 6, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"0328ef5d3ec49b5603d9328d25dab324": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "ann", "params": {"epochs": 100}}, "search": {}, "metric": null}, "d82198ac0ec7341539c9f70ee7e61da4": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "adrs", "params": {}}, "search": {}, "metric": null}}, "iterations": [0, 1], "rows": null}	{"adrs": "2", "ann": "1", "pca": "1", "trial": "2"}	0.024057958400000003	0	done	1	0	0	local-c71ec4df12e95c7f@vm/12653-2	1798705656.405532	\N	\N	\N	\N
7	2	sweep	unfinished: students, adrs+adrs, iterations 0-1	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"59d8239a49b0255094ed721c450dd65d": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "adrs", "params": {"bins": 8}}, "search": {}, "metric": null}}, "iterations": [0, 1], "rows": null}	{"adrs": "2", "trial": "2"}	0.0276864	0	done	1	0	0	local-e1278c3b93187c6f@vm/12713-1	1798705678.247351	\N	\N	\N	\N
8	2	sweep	unfinished: students, pca+adrs, iterations 0-1	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"d5102bb0bf3d7bc52d393978166d429e": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "adrs", "params": {"bins": 8}}, "search": {}, "metric": null}}, "iterations": [0, 1], "rows": null}	{"adrs": "2", "pca": "1", "trial": "2"}	0.021843718400000003	0	done	1	0	0	local-e1278c3b93187c6f@vm/12713-1	1798705678.977957	\N	\N	\N	\N
14	2	sweep	unfinished: students, pca+Nearest, iterations 2-3	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"e8eeed317084a817139e58d3cad525e6": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "nearest.Nearest", "params": {}, "raw": false}, "search": {}, "metric": null}}, "iterations": [2, 3], "rows": null}	{"nearest package": "source 0652323af363", "pca": "1", "trial": "2"}	0.1117285184	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
15	2	sweep	unfinished: students, adrs+adrs, iterations 4-5	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"59d8239a49b0255094ed721c450dd65d": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "adrs", "params": {"bins": 8}}, "search": {}, "metric": null}}, "iterations": [4, 5], "rows": null}	{"adrs": "2", "trial": "2"}	0.0276864	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
16	2	sweep	unfinished: students, pca+adrs, iterations 4-5	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"d5102bb0bf3d7bc52d393978166d429e": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "adrs", "params": {"bins": 8}}, "search": {}, "metric": null}}, "iterations": [4, 5], "rows": null}	{"adrs": "2", "pca": "1", "trial": "2"}	0.021843718400000003	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
17	2	sweep	unfinished: students, adrs+Nearest, iterations 4-5	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"067c269d3cca0e0a4604f72f093445fe": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "nearest.Nearest", "params": {}, "raw": false}, "search": {}, "metric": null}}, "iterations": [4, 5], "rows": null}	{"adrs": "2", "nearest package": "source 0652323af363", "trial": "2"}	0.1175712	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
18	2	sweep	unfinished: students, pca+Nearest, iterations 4-5	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"e8eeed317084a817139e58d3cad525e6": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "nearest.Nearest", "params": {}, "raw": false}, "search": {}, "metric": null}}, "iterations": [4, 5], "rows": null}	{"nearest package": "source 0652323af363", "pca": "1", "trial": "2"}	0.1117285184	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
19	2	sweep	unfinished: students, adrs+adrs, iterations 6-7	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"59d8239a49b0255094ed721c450dd65d": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "adrs", "params": {"bins": 8}}, "search": {}, "metric": null}}, "iterations": [6, 7], "rows": null}	{"adrs": "2", "trial": "2"}	0.0276864	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
20	2	sweep	unfinished: students, pca+adrs, iterations 6-7	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"d5102bb0bf3d7bc52d393978166d429e": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "adrs", "params": {"bins": 8}}, "search": {}, "metric": null}}, "iterations": [6, 7], "rows": null}	{"adrs": "2", "pca": "1", "trial": "2"}	0.021843718400000003	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
10	2	sweep	unfinished: students, pca+Nearest, iterations 0-1	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"e8eeed317084a817139e58d3cad525e6": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "nearest.Nearest", "params": {}, "raw": false}, "search": {}, "metric": null}}, "iterations": [0, 1], "rows": null}	{"nearest package": "source 0652323af363", "pca": "1", "trial": "2"}	0.1117285184	0	done	1	0	0	local-e1278c3b93187c6f@vm/12713-1	1798705680.079967	\N	\N	\N	\N
11	2	sweep	unfinished: students, adrs+adrs, iterations 2-3	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"59d8239a49b0255094ed721c450dd65d": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "adrs", "params": {"bins": 8}}, "search": {}, "metric": null}}, "iterations": [2, 3], "rows": null}	{"adrs": "2", "trial": "2"}	0.0276864	0	done	1	0	0	local-e1278c3b93187c6f@vm/12713-1	1798705680.110761	\N	\N	\N	\N
12	2	sweep	unfinished: students, pca+adrs, iterations 2-3	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"d5102bb0bf3d7bc52d393978166d429e": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "adrs", "params": {"bins": 8}}, "search": {}, "metric": null}}, "iterations": [2, 3], "rows": null}	{"adrs": "2", "pca": "1", "trial": "2"}	0.021843718400000003	0	done	1	0	0	local-e1278c3b93187c6f@vm/12713-1	1798705680.14901	\N	\N	\N	\N
13	2	sweep	unfinished: students, adrs+Nearest, iterations 2-3	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"067c269d3cca0e0a4604f72f093445fe": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "nearest.Nearest", "params": {}, "raw": false}, "search": {}, "metric": null}}, "iterations": [2, 3], "rows": null}	{"adrs": "2", "nearest package": "source 0652323af363", "trial": "2"}	0.1175712	0	running	1	0	0	local-e1278c3b93187c6f@vm/12713-1	1798705680.188875	\N	\N	\N	\N
21	2	sweep	unfinished: students, adrs+Nearest, iterations 6-7	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"067c269d3cca0e0a4604f72f093445fe": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "nearest.Nearest", "params": {}, "raw": false}, "search": {}, "metric": null}}, "iterations": [6, 7], "rows": null}	{"adrs": "2", "nearest package": "source 0652323af363", "trial": "2"}	0.1175712	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
22	2	sweep	unfinished: students, pca+Nearest, iterations 6-7	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"e8eeed317084a817139e58d3cad525e6": {"name": "", "preprocessor": {"kind": "pca", "params": {}}, "learner": {"kind": "nearest.Nearest", "params": {}, "raw": false}, "search": {}, "metric": null}}, "iterations": [6, 7], "rows": null}	{"nearest package": "source 0652323af363", "pca": "1", "trial": "2"}	0.1117285184	0	waiting	0	0	0	\N	\N	\N	\N	\N	\N
9	2	sweep	unfinished: students, adrs+Nearest, iterations 0-1	{"dataset": "441b376a978bee105a4a2e7e4a41056b861c373353ee028589c2a4afd620b84a", "resampling": {"kind": "holdout", "repeats": 8, "test_fraction": 0.1, "folds": 10, "stratify": true}, "seed": 0, "pipelines": {"067c269d3cca0e0a4604f72f093445fe": {"name": "", "preprocessor": {"kind": "adrs", "params": {}}, "learner": {"kind": "nearest.Nearest", "params": {}, "raw": false}, "search": {}, "metric": null}}, "iterations": [0, 1], "rows": null}	{"adrs": "2", "nearest package": "source 0652323af363", "trial": "2"}	0.1175712	0	done	1	0	0	local-e1278c3b93187c6f@vm/12713-1	1798705680.047278	\N	\N	\N	\N
23	3	shards	train-parts-8c8088: round 1, labels, shards 1-3	{"asked": {"kind": "labels", "reading": {"columns": {"names": ["hours", "activity", "height", "result"], "target": {"name": "result", "kind": "categories", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, "features": [{"name": "hours", "kind": "numbers", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "activity", "kind": "categories", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "height", "kind": "numbers", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}], "decimal_mark": null, "exact_float32": false}, "hints": {"sheet": null, "header": null, "encoding": null, "decimal": null, "transpose": false, "known": [], "captions": {}, "wanted": null, "as_written": null, "most_rows": null, "exact_float32": false}, "derivation": {"features": []}}}, "parts": [{"shard": {"name": "/proc/self/cwd/parts/0.csv", "url": "", "path": "/proc/self/cwd/parts/0.csv", "size": 1275, "version": "1275 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 0}, {"shard": {"name": "/proc/self/cwd/parts/1.csv", "url": "", "path": "/proc/self/cwd/parts/1.csv", "size": 1280, "version": "1280 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 0}, {"shard": {"name": "/proc/self/cwd/parts/2.csv", "url": "", "path": "/proc/self/cwd/parts/2.csv", "size": 1267, "version": "1267 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 0}]}	{"adrs": "2", "large data": "4", "none": "1", "trial": "2"}	3	0	done	1	0	0	local-48cceff2150c075c@vm/12740-1	1798705683.763101	\N	\N	\N	\N
24	3	shards	train-parts-8c8088: round 2, survey, shards 1-3	{"asked": {"kind": "survey", "dataset": {"reading": {"columns": {"names": ["hours", "activity", "height", "result"], "target": {"name": "result", "kind": "categories", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, "features": [{"name": "hours", "kind": "numbers", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "activity", "kind": "categories", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "height", "kind": "numbers", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}], "decimal_mark": null, "exact_float32": false}, "hints": {"sheet": null, "header": null, "encoding": null, "decimal": null, "transpose": false, "known": [], "captions": {}, "wanted": null, "as_written": null, "most_rows": null, "exact_float32": false}, "derivation": {"features": []}}, "classes": ["fail", "pass"], "class_of": {"fail": 0, "pass": 1}, "n_rows": 180, "hold_out": {"size": 0, "seed": 0, "iteration": 0}, "kept": null, "tame": null}, "n_bins": 32, "features": ["hours", "activity", "height"]}, "parts": [{"shard": {"name": "/proc/self/cwd/parts/0.csv", "url": "", "path": "/proc/self/cwd/parts/0.csv", "size": 1275, "version": "1275 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 0}, {"shard": {"name": "/proc/self/cwd/parts/1.csv", "url": "", "path": "/proc/self/cwd/parts/1.csv", "size": 1280, "version": "1280 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 60}, {"shard": {"name": "/proc/self/cwd/parts/2.csv", "url": "", "path": "/proc/self/cwd/parts/2.csv", "size": 1267, "version": "1267 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 120}]}	{"adrs": "2", "large data": "4", "none": "1", "trial": "2"}	3	1	done	1	0	0	local-48cceff2150c075c@vm/12740-1	1798705683.908369	\N	\N	\N	\N
26	3	shards	train-parts-8c8088: round 4, count, shards 1-3	{"asked": {"kind": "count", "binning": {"dataset": {"reading": {"columns": {"names": ["hours", "activity", "height", "result"], "target": {"name": "result", "kind": "categories", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, "features": [{"name": "hours", "kind": "numbers", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "activity", "kind": "categories", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "height", "kind": "numbers", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}], "decimal_mark": null, "exact_float32": false}, "hints": {"sheet": null, "header": null, "encoding": null, "decimal": null, "transpose": false, "known": [], "captions": {}, "wanted": null, "as_written": null, "most_rows": null, "exact_float32": false}, "derivation": {"features": []}}, "classes": ["fail", "pass"], "class_of": {"fail": 0, "pass": 1}, "n_rows": 180, "hold_out": {"size": 0, "seed": 0, "iteration": 0}, "kept": null, "tame": null}, "bins": [{"name": "hours", "cuts": [0.4, 0.7, 1.1, 1.5, 1.9, 2.1, 2.5, 2.8, 3.2, 3.5, 3.9, 4.2, 4.5, 4.8, 5.2, 5.3, 5.6, 6.0, 6.2, 6.5, 6.8, 7.0, 7.3, 7.8, 8.0, 8.3, 8.5, 8.7, 9.0, 9.3, 9.65], "categories": []}, {"name": "activity", "cuts": [], "categories": ["Club", "None", "TA", "Tutor"]}, {"name": "height", "cuts": [154.0, 157.17, 158.6, 160.6, 161.43, 162.45, 163.0, 163.575, 164.0, 165.0, 166.1, 166.8, 168.0, 168.7, 169.1, 169.6, 170.4, 171.34, 172.32, 173.0, 173.3, 173.82, 174.6, 175.7, 176.4, 177.4, 178.0, 179.3, 181.0, 183.0, 185.4], "categories": []}], "empty": [], "present": [0, 1], "unit": 1}, "levels": [[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, 0, 0, 1, 1, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1], [0, 33, 38, 71], [1, 2, 1], [1, 0, 1]], "splits": null}, "parts": [{"shard": {"name": "/proc/self/cwd/parts/0.csv", "url": "", "path": "/proc/self/cwd/parts/0.csv", "size": 1275, "version": "1275 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 0}, {"shard": {"name": "/proc/self/cwd/parts/1.csv", "url": "", "path": "/proc/self/cwd/parts/1.csv", "size": 1280, "version": "1280 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 60}, {"shard": {"name": "/proc/self/cwd/parts/2.csv", "url": "", "path": "/proc/self/cwd/parts/2.csv", "size": 1267, "version": "1267 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 120}]}	{"adrs": "2", "large data": "4", "none": "1", "trial": "2"}	3	3	waiting	0	0	0	\N	\N	\N	\N	\N	\N
25	3	shards	train-parts-8c8088: round 3, count, shards 1-3	{"asked": {"kind": "count", "binning": {"dataset": {"reading": {"columns": {"names": ["hours", "activity", "height", "result"], "target": {"name": "result", "kind": "categories", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, "features": [{"name": "hours", "kind": "numbers", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "activity", "kind": "categories", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}, {"name": "height", "kind": "numbers", "as_spelled": null, "dates": null, "typical": null, "unit": "", "decimal_mark": null, "categories": [], "value_labels": {}, "captions": []}], "decimal_mark": null, "exact_float32": false}, "hints": {"sheet": null, "header": null, "encoding": null, "decimal": null, "transpose": false, "known": [], "captions": {}, "wanted": null, "as_written": null, "most_rows": null, "exact_float32": false}, "derivation": {"features": []}}, "classes": ["fail", "pass"], "class_of": {"fail": 0, "pass": 1}, "n_rows": 180, "hold_out": {"size": 0, "seed": 0, "iteration": 0}, "kept": null, "tame": null}, "bins": [{"name": "hours", "cuts": [0.4, 0.7, 1.1, 1.5, 1.9, 2.1, 2.5, 2.8, 3.2, 3.5, 3.9, 4.2, 4.5, 4.8, 5.2, 5.3, 5.6, 6.0, 6.2, 6.5, 6.8, 7.0, 7.3, 7.8, 8.0, 8.3, 8.5, 8.7, 9.0, 9.3, 9.65], "categories": []}, {"name": "activity", "cuts": [], "categories": ["Club", "None", "TA", "Tutor"]}, {"name": "height", "cuts": [154.0, 157.17, 158.6, 160.6, 161.43, 162.45, 163.0, 163.575, 164.0, 165.0, 166.1, 166.8, 168.0, 168.7, 169.1, 169.6, 170.4, 171.34, 172.32, 173.0, 173.3, 173.82, 174.6, 175.7, 176.4, 177.4, 178.0, 179.3, 181.0, 183.0, 185.4], "categories": []}], "empty": [], "present": [0, 1], "unit": 1}, "levels": [[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1], [0, 33, 38, 71], [1, 1, 1], [1, 0, 1]], "splits": null}, "parts": [{"shard": {"name": "/proc/self/cwd/parts/0.csv", "url": "", "path": "/proc/self/cwd/parts/0.csv", "size": 1275, "version": "1275 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 0}, {"shard": {"name": "/proc/self/cwd/parts/1.csv", "url": "", "path": "/proc/self/cwd/parts/1.csv", "size": 1280, "version": "1280 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 60}, {"shard": {"name": "/proc/self/cwd/parts/2.csv", "url": "", "path": "/proc/self/cwd/parts/2.csv", "size": 1267, "version": "1267 1700000000.0", "partition": {}, "alone": false, "span": null}, "first_row": 120}]}	{"adrs": "2", "large data": "4", "none": "1", "trial": "2"}	3	2	done	1	0	0	local-48cceff2150c075c@vm/12740-1	1798705684.862877	\N	\N	\N	\N
\.


--
-- Data for Name: total_pieces; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.total_pieces (job_id, round, number, content) FROM stdin;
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
-- Name: comparisons comparisons_job_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.comparisons
    ADD CONSTRAINT comparisons_job_id_key UNIQUE (job_id);


--
-- Name: comparisons comparisons_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.comparisons
    ADD CONSTRAINT comparisons_pkey PRIMARY KEY (folder, name);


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
-- Name: later_pieces later_pieces_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.later_pieces
    ADD CONSTRAINT later_pieces_pkey PRIMARY KEY (digest, number);


--
-- Name: models models_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.models
    ADD CONSTRAINT models_pkey PRIMARY KEY (series, name);


--
-- Name: output_pieces output_pieces_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.output_pieces
    ADD CONSTRAINT output_pieces_pkey PRIMARY KEY (id, number);


--
-- Name: prediction_pieces prediction_pieces_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.prediction_pieces
    ADD CONSTRAINT prediction_pieces_pkey PRIMARY KEY (series, iteration, number);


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
-- Name: score_pieces score_pieces_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.score_pieces
    ADD CONSTRAINT score_pieces_pkey PRIMARY KEY (series, iteration, number);


--
-- Name: tasks tasks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);


--
-- Name: total_pieces total_pieces_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.total_pieces
    ADD CONSTRAINT total_pieces_pkey PRIMARY KEY (job_id, round, number);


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
-- Name: comparisons comparisons_job_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.comparisons
    ADD CONSTRAINT comparisons_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE SET NULL;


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
-- Name: later_pieces later_pieces_digest_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.later_pieces
    ADD CONSTRAINT later_pieces_digest_fkey FOREIGN KEY (digest) REFERENCES public.datasets(digest) ON DELETE CASCADE;


--
-- Name: output_pieces output_pieces_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.output_pieces
    ADD CONSTRAINT output_pieces_id_fkey FOREIGN KEY (id) REFERENCES public.tasks(id) ON DELETE CASCADE;


--
-- Name: prediction_pieces prediction_pieces_series_iteration_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.prediction_pieces
    ADD CONSTRAINT prediction_pieces_series_iteration_fkey FOREIGN KEY (series, iteration) REFERENCES public.results(series, iteration) ON DELETE CASCADE;


--
-- Name: rounds rounds_job_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rounds
    ADD CONSTRAINT rounds_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;


--
-- Name: score_pieces score_pieces_series_iteration_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.score_pieces
    ADD CONSTRAINT score_pieces_series_iteration_fkey FOREIGN KEY (series, iteration) REFERENCES public.results(series, iteration) ON DELETE CASCADE;


--
-- Name: tasks tasks_job_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;


--
-- Name: total_pieces total_pieces_job_id_round_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.total_pieces
    ADD CONSTRAINT total_pieces_job_id_round_fkey FOREIGN KEY (job_id, round) REFERENCES public.rounds(job_id, round) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--

\unrestrict qFoQz704uxxVa7zKFNrOEbGn7UfEZDGY0ROC4ffrxF2O5gno6RoKWkUaJd2WjEz

