# One entry is one test. `config` is added to the small sizes in models.py, `inputs` names one of
# its sets of inputs, and `arguments` are passed too. An entry with `bug` is a strict expected
# failure: docs/library.md describes each.

transformers:
  # Text encoders
  AlbertModel: {}
  BertForMaskedLM: {bug: the output bias is never added}
  BigBirdModel: {config: {attention_type: original_full}}
  CamembertModel: {}
  ConvBertModel: {config: {conv_kernel_size: 3}}
  DebertaModel: {config: {relative_attention: true, pos_att_type: [c2p, p2c]}}
  DebertaV2Model: {config: {relative_attention: true, pos_att_type: [c2p, p2c], position_buckets: 8}}
  DistilBertModel: {config: {dim: 24, hidden_dim: 40}}
  ErnieModel: {}
  FunnelModel: {config: {block_sizes: [1, 1], d_head: 6, d_inner: 40}}
  MegatronBertModel: {}
  MobileBertModel: {config: {intra_bottleneck_size: 16, embedding_size: 16, num_feedforward_networks: 2}}
  ModernBertModel: {config: {local_attention: 6, reference_compile: false}, bug: local layers get the global rotary base}
  RemBertModel: {config: {input_embedding_size: 16, output_embedding_size: 16}}
  RoFormerModel: {}
  SqueezeBertModel: {}
  XLMRobertaModel: {}
  XLNetModel: {config: {d_inner: 40}}

  # Decoders
  ApertusForCausalLM: {}
  ArceeForCausalLM: {}
  BloomForCausalLM: {}
  CodeGenForCausalLM: {config: {rotary_dim: 4}}
  CohereForCausalLM: {}
  CTRLLMHeadModel: {config: {dff: 40}}
  Exaone4ForCausalLM: {config: &layered {sliding_window: 3, layer_types: [full_attention, sliding_attention]}}
  GemmaForCausalLM: {}
  Gemma3ForCausalLM: {config: *layered}
  GlmForCausalLM: {config: {head_dim: 8}, bug: calls a method that the cache lacks}
  Glm4ForCausalLM: {config: {head_dim: 8}}
  GPT2Model: {}
  GPTNeoForCausalLM: {config: {attention_types: [[[global, local], 1]], window_size: 3}}
  GPTNeoXForCausalLM: {config: {rotary_pct: 1.0}}
  HeliumForCausalLM: {}
  LlamaModel: {}
  MistralForCausalLM: {config: &window {sliding_window: 3}, bug: no sliding window}
  MptForCausalLM: {}
  OlmoForCausalLM: {}
  Olmo2ForCausalLM: {}
  OPTForCausalLM: {config: {word_embed_proj_dim: 24}}
  PersimmonForCausalLM: {config: {partial_rotary_factor: 1.0}}
  PhiForCausalLM: {config: {partial_rotary_factor: 1.0}}
  Phi3ForCausalLM: {config: *window, arguments: {use_cache: false}, bug: no sliding window}
  Qwen2ForCausalLM: {config: &qwen {<<: *layered, use_sliding_window: true}, bug: no sliding window}
  Qwen3ForCausalLM: {config: *qwen, arguments: {use_cache: false}, bug: no sliding window}
  StableLmForCausalLM: {config: {partial_rotary_factor: 1.0}, bug: returns only the last logits}
  XGLMForCausalLM: {}

  # Mixtures of experts, state spaces and hybrids
  BambaForCausalLM: {config: {attn_layer_indices: [1], mamba_n_heads: 6, mamba_d_state: 4, mamba_chunk_size: 4}}
  FalconMambaForCausalLM: {config: {state_size: 4}}
  GraniteMoeForCausalLM: {}
  Mamba2ForCausalLM: {config: {num_heads: 8, n_groups: 2, state_size: 4, chunk_size: 4}, bug: groups are tiled and not interleaved}
  MixtralForCausalLM: {config: *window}
  Qwen3MoeForCausalLM: {}
  RecurrentGemmaForCausalLM: {config: {block_types: [recurrent, attention], attention_window_size: 16, head_dim: 8, hidden_size: 32}}

  # Encoder-decoders
  BartModel: {inputs: translation}
  BlenderbotSmallModel: {inputs: translation}
  M2M100Model: {inputs: translation}
  MarianModel: {inputs: translation, config: {decoder_start_token_id: 0}}
  MT5Model: {inputs: translation}
  MvpModel: {inputs: translation}
  T5Model: {inputs: translation}
  UMT5Model: {inputs: translation}

  # Vision
  BeitModel: {inputs: image, config: {use_relative_position_bias: true}}
  ConvNextModel: {inputs: image, config: {patch_size: 4, num_stages: 2, hidden_sizes: [12, 24], depths: [1, 2]}}
  HieraModel: {inputs: image, config: {image_size: [48, 48], patch_size: [7, 7], embed_dim: 8, depths: [1, 1], num_heads: [1, 2], num_query_pool: 1, masked_unit_size: [4, 4], masked_unit_attention: [true, false]}}
  IJepaModel: {inputs: image}
  MobileNetV1Model: {inputs: image, config: {depth_multiplier: 0.125}}
  MobileNetV2Model: {inputs: image, config: {depth_multiplier: 0.125}}
  ResNetModel: {inputs: image, config: {hidden_sizes: [24, 48], depths: [1, 2]}}
  SegformerModel: {inputs: image, config: {num_encoder_blocks: 2, hidden_sizes: [12, 24], depths: [1, 1], num_attention_heads: [1, 2], sr_ratios: [2, 1]}}
  SwinModel: {inputs: image, config: {patch_size: 4, embed_dim: 12, depths: [2, 1], num_heads: [2, 4], window_size: 3}}
  ViTModel: {inputs: image}
  YolosModel: {inputs: image, config: {image_size: [48, 48], num_detection_tokens: 3}}

  # Speech, and text with images
  SEWModel: {inputs: speech, config: &speech {conv_dim: [12, 12], conv_kernel: [8, 3], conv_stride: [4, 3], num_conv_pos_embeddings: 6, num_conv_pos_embedding_groups: 3}}
  Wav2Vec2Model: {inputs: speech, config: *speech}
  WavLMModel: {inputs: speech, config: *speech, bug: the positional convolution has no bias}
  CLIPModel: {inputs: captions, towers: true}
  BlipModel: {inputs: captions, towers: true}

diffusers:
  AutoencoderKL:
    config: {block_out_channels: [8, 16], norm_num_groups: 4, down_block_types: [DownEncoderBlock2D, DownEncoderBlock2D], up_block_types: [UpDecoderBlock2D, UpDecoderBlock2D]}
    shapes: {sample: [2, 3, 16, 16]}
  UNet2DModel:
    config: {block_out_channels: [8, 16], norm_num_groups: 4, layers_per_block: 1, down_block_types: [DownBlock2D, AttnDownBlock2D], up_block_types: [AttnUpBlock2D, UpBlock2D]}
    shapes: {sample: [2, 3, 8, 8]}
    timesteps: [3, 40]
  UNet2DConditionModel:
    config: {block_out_channels: [8, 16], norm_num_groups: 4, layers_per_block: 1, cross_attention_dim: 12, attention_head_dim: 2, down_block_types: [CrossAttnDownBlock2D, DownBlock2D], up_block_types: [UpBlock2D, CrossAttnUpBlock2D]}
    shapes: {sample: [2, 4, 8, 8], encoder_hidden_states: [2, 5, 12]}
    timesteps: [3, 40]
  PixArtTransformer2DModel:
    config: {sample_size: 8, num_layers: 2, num_attention_heads: 2, attention_head_dim: 8, cross_attention_dim: 16, caption_channels: 12}
    shapes: {hidden_states: [2, 4, 8, 8], encoder_hidden_states: [2, 5, 12]}
    timesteps: [3, 40]
  SD3Transformer2DModel:
    config: {sample_size: 8, in_channels: 4, out_channels: 4, num_layers: 2, num_attention_heads: 2, attention_head_dim: 8, joint_attention_dim: 12, caption_projection_dim: 16, pooled_projection_dim: 10, pos_embed_max_size: 8}
    shapes: {hidden_states: [2, 4, 8, 8], encoder_hidden_states: [2, 5, 12], pooled_projections: [2, 10]}
    timesteps: [10, 900]

# The name in mindcv, with timm's where that differs. These have their published sizes.
mindcv:
  resnet18: {bug: the pooling windows are shifted}
  resnext50_32x4d: {bug: the pooling windows are shifted}
  densenet121: {}
  regnet_x_200mf: {timm: regnetx_002}
  convnextv2_atto: {bug: GELU in the tanh form}
