"""PPO in Tianshou. One policy without memory plays every seat in turn."""

from scoring import arguments, report
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import Net
from tianshou.utils.net.discrete import DiscreteCritic

from cardcoop_env.adapters.tianshou import CardVectorEnv, MaskedActor, PlainCritic

given = arguments(__doc__, steps=50 * 4096)
envs = CardVectorEnv(given.task, 128, seed=given.seed, seat="all", reward="shaped", encode=True)
inputs, actions = envs.observation_space[0].shape, envs.action_space[0]

network = Net(state_shape=inputs, action_shape=actions.n, hidden_sizes=[128, 128])
ppo = PPO(
    policy=DiscreteActorPolicy(actor=MaskedActor(network), action_space=actions),
    critic=PlainCritic(DiscreteCritic(preprocess_net=Net(state_shape=inputs, hidden_sizes=[128, 128]))),
    optim=AdamOptimizerFactory(lr=3e-3),
    gae_lambda=0.9,
    max_batchsize=4096,
)
collector = Collector(ppo, envs, VectorReplayBuffer(4096, len(envs)))
ppo.run_training(
    OnPolicyTrainerParams(
        training_collector=collector,
        max_epochs=1,
        epoch_num_steps=given.steps,
        collection_step_num_env_steps=4096,
        batch_size=512,
        show_progress=False,
        verbose=False,
    )
)

report(given, collector.collect_step, lambda observations, masks: network(observations)[0])
