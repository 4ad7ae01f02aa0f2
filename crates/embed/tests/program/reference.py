"""Writes reference.jsonl: what sentence-transformers, on PyTorch in 32-bit floats, makes of a few texts.

Run it with `pip install sentence-transformers` done.
"""

import json
from importlib import import_module
from pathlib import Path

MODELS = [
    "ibm-granite/granite-embedding-30m-english",
    "ibm-granite/granite-embedding-107m-multilingual",
    "sentence-transformers/all-MiniLM-L6-v2",
]
TEXTS = [
    "",
    "ok",
    "Why did we drop the retry on token refresh?",
    "export function rotateToken(policy: RefreshPolicy) {\n\treturn policy.next(MAX_SKEW_MS);\n}",
    "密码重置之后登录失败。 비밀번호를 바꾼 뒤 로그인이 안 됩니다. Вход не работает 🙃 après ça",
    " ".join(f"Step {step} renews the lease, and then waits for the lock." for step in range(9)),
    # Longer than any of the models reads.
    " ".join(f"Worker {worker} wrote {worker * 37} rows to the queue." for worker in range(80)),
]

# Imported by name, so that the type checker need not have it.
encoder = import_module("sentence_transformers").SentenceTransformer
lines = []
for model in MODELS:
    vectors = encoder(model, model_kwargs={"dtype": "float32"}).encode(TEXTS, normalize_embeddings=True)
    for text, vector in zip(TEXTS, vectors.tolist(), strict=True):
        lines.append({"model": model, "text": text, "vector": [round(value, 5) for value in vector]})
rows = (json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n" for line in lines)
Path(__file__).with_name("reference.jsonl").write_text("".join(rows), encoding="utf-8")
