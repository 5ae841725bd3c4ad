"""An encoder with random weights, small enough to tune in a moment."""

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from classifier.learn import thorough
from tests.needs import missing

POSITIONS = 34
TOPIC_WORDS = {
    "Sport": "goal match coach league striker stadium",
    "Money": "bank loan profit shares budget interest",
    "Weather": "rain storm frost sunshine clouds wind",
}


def write_encoder(folder, family="bert", layers=1):
    if not thorough.is_installed():
        missing(thorough.NOT_INSTALLED)
    import torch
    import transformers

    words = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "the", "and", "report", "target", "beats"]
    words += [word for own in TOPIC_WORDS.values() for word in own.split()]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(words),
        hidden_size=32,
        num_hidden_layers=layers,
        num_attention_heads=2,
        max_position_embeddings=POSITIONS,
        pad_token_id=1,
        **{"hidden_dim" if family == "distilbert" else "intermediate_size": 32},
    )
    torch.manual_seed(0)
    encoder = transformers.AutoModel.from_config(config)
    # Words must stand out from their positions, as they do in a trained encoder.
    torch.nn.init.normal_(encoder.get_input_embeddings().weight, std=0.2)
    encoder.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder)
